/* SPDX-License-Identifier: GPL-2.0 */
/* Questions about struct kvm_pmu, whose own helpers are private to KVM. */
#ifndef VPMU_X86_PMU_H
#define VPMU_X86_PMU_H

#include <linux/perf_event.h>

#include "arch.h"
#include "hook.h"
#include "record/totals.h"

#define VPMU_FIXED_FIELD_BITS 4
#define VPMU_FIXED_KERNEL BIT(0)
#define VPMU_FIXED_USER BIT(1)
#define VPMU_FIXED_INTERRUPT BIT(3)

/* Not every kernel names these. */
#define AMD_GLOBAL_STATUS 0xc0000300
#define AMD_GLOBAL_CTL 0xc0000301
#define AMD_GLOBAL_STATUS_CLR 0xc0000302
#define AMD_GLOBAL_STATUS_SET 0xc0000303

extern bool vpmu_host_is_amd;
extern const struct vpmu_hook_probes vpmu_interrupt_hook, vpmu_reprogram_hook;

void vpmu_rdpmc_init(void);
void vpmu_note_other_msr(u32 msr, bool write, bool faulted);
bool vpmu_mediated_is_filtered(struct kvm_vcpu *vcpu, unsigned int id);

static __always_inline bool vpmu_reprogram_is_pending(struct kvm_vcpu *vcpu)
{
	return READ_ONCE(vcpu->arch.pmu.reprogram_pmi[0]);
}

static inline bool vpmu_has_filter(struct kvm_vcpu *vcpu)
{
	return rcu_access_pointer(vcpu->kvm->arch.pmu_event_filter);
}

/* Some kernels leave an AMD vCPU its counters when the VM is denied a PMU. */
static __always_inline bool vpmu_has_pmu(struct kvm_vcpu *vcpu)
{
	return READ_ONCE(vcpu->arch.pmu.version) && vcpu->kvm->arch.enable_pmu;
}

static __always_inline bool vpmu_has_global_ctrl(struct kvm_pmu *pmu)
{
	return pmu->version > 1;
}

static __always_inline bool vpmu_has_counter(struct kvm_vcpu *vcpu,
					     unsigned int id)
{
	struct kvm_pmu *pmu = &vcpu->arch.pmu;

	if (!vpmu_has_pmu(vcpu))
		return false;
	if (id < VPMU_FIRST_FIXED)
		return id < pmu->nr_arch_gp_counters;
	return id - VPMU_FIRST_FIXED < pmu->nr_arch_fixed_counters;
}

static __always_inline struct kvm_pmc *vpmu_pmc(struct kvm_pmu *pmu,
						unsigned int id)
{
	if (id < VPMU_FIRST_FIXED)
		return &pmu->gp_counters[id];
	return &pmu->fixed_counters[id - VPMU_FIRST_FIXED];
}

static __always_inline u64 vpmu_counter_mask(struct kvm_pmu *pmu,
					     unsigned int id)
{
	return pmu->counter_bitmask[id < VPMU_FIRST_FIXED ? KVM_PMC_GP :
							    KVM_PMC_FIXED];
}

static inline u64 vpmu_fixed_field(u64 control, unsigned int id)
{
	return (control >> (id - VPMU_FIRST_FIXED) * VPMU_FIXED_FIELD_BITS) &
	       GENMASK(VPMU_FIXED_FIELD_BITS - 1, 0);
}

#endif /* VPMU_X86_PMU_H */
