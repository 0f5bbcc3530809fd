/* SPDX-License-Identifier: GPL-2.0 */
#ifndef VPMU_X86_OUTCOME_H
#define VPMU_X86_OUTCOME_H

#include "cpuid.h"
#include "pmu.h"
#include "vm/vm.h"

/* An access that KVM has just handled. The vCPU's mutex is held. */
struct vpmu_msr_access {
	struct vpmu_vcpu *v;
	struct kvm_vcpu *vcpu;
	const struct vpmu_reg *reg;
	u32 features; /* enum vpmu_feature */
	bool by_vmm;
};

struct vpmu_result {
	enum vpmu_outcome outcome;
	u64 kept;
};

/* Whether the next three tell the outcome of any write that does not fault. */
bool vpmu_has_plain_writes(const struct vpmu_msr_access *access);

/* The bits that KVM leaves out of a write. Intel's reserved bits would fault. */
static __always_inline u64 vpmu_dropped_by(struct kvm_vcpu *vcpu,
					   const struct vpmu_reg *reg)
{
	struct kvm_pmu *pmu = &vcpu->arch.pmu;

	if (!vpmu_host_is_amd)
		return 0;
	if (reg->kind == VPMU_REG_SELECT)
		return pmu->reserved_bits;
	return reg->number == AMD_GLOBAL_CTL ? vpmu_reserved(pmu, global_ctrl) :
					       0;
}

static __always_inline bool vpmu_clears_status(const struct vpmu_reg *reg)
{
	return reg->number == MSR_CORE_PERF_GLOBAL_OVF_CTRL ||
	       reg->number == AMD_GLOBAL_STATUS_CLR;
}

/* Of a guest's write. Intel's legacy registers take 32 bits, with their sign. */
static __always_inline u64 vpmu_kept_by_counter(struct kvm_vcpu *vcpu,
						const struct vpmu_reg *reg,
						u64 value)
{
	if (reg->number < MSR_CORE_PERF_FIXED_CTR0)
		value = (s32)value;
	return value & vpmu_counter_mask(&vcpu->arch.pmu, reg->counter);
}

struct vpmu_result vpmu_write_result(const struct vpmu_msr_access *access,
				     u64 value);
struct vpmu_result vpmu_fault_result(const struct vpmu_msr_access *access);
enum vpmu_outcome vpmu_read_outcome(const struct vpmu_msr_access *access,
				    u64 value);

#endif /* VPMU_X86_OUTCOME_H */
