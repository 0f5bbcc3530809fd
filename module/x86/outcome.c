// SPDX-License-Identifier: GPL-2.0
/*
 * What became of an MSR access that did not fault.
 *
 * KVM reports success for a register that the vCPU lacks, under ignore_msrs and
 * for a few legacy ones. So the outcome follows from the vPMU's shape and from
 * KVM's own masks. Reading back would not do: the VMM's writes come in batches.
 */
#include "cpuid.h"
#include "outcome.h"
#include "pmu.h"

#define RESULT(name, value) ((struct vpmu_result){ VPMU_OUTCOME_##name, value })

static bool has_counter_reg(const struct vpmu_msr_access *access)
{
	u32 msr = access->reg->number;

	if (!vpmu_has_counter(access->vcpu, access->reg->counter))
		return false;
	if (msr >= MSR_F15H_PERF_CTL)
		return access->features & VPMU_FEATURE_CORE_COUNTERS;
	if (msr >= MSR_IA32_PMC0 && !vpmu_host_is_amd)
		return access->features & VPMU_FEATURE_FULL_WIDTH;
	return true;
}

static bool has_other_reg(const struct vpmu_msr_access *access)
{
	switch (access->reg->number) {
	case MSR_CORE_PERF_FIXED_CTR_CTRL ... MSR_CORE_PERF_GLOBAL_OVF_CTRL:
	case AMD_GLOBAL_STATUS ... AMD_GLOBAL_STATUS_CLR:
		return vpmu_has_global_ctrl(&access->vcpu->arch.pmu);
	case AMD_GLOBAL_STATUS_SET:
		return VPMU_KNOWS_STATUS_SET &&
		       vpmu_has_global_ctrl(&access->vcpu->arch.pmu);
	case MSR_IA32_PERF_CAPABILITIES:
		return access->by_vmm ||
		       (access->features & VPMU_FEATURE_CAPABILITIES);
	case MSR_IA32_PEBS_ENABLE:
		return access->features & VPMU_FEATURE_PEBS;
	case MSR_PEBS_DATA_CFG:
		return access->features & VPMU_FEATURE_ADAPTIVE_PEBS;
	case MSR_IA32_DS_AREA:
		return access->features & VPMU_FEATURE_DEBUG_STORE;
	case MSR_LBR_SELECT:
	case MSR_LBR_TOS:
		return access->features & VPMU_FEATURE_LBR;
	case MSR_IA32_DEBUGCTLMSR:
		return true;
	default:
		return false;
	}
}

static bool is_emulated(const struct vpmu_msr_access *access)
{
	return (access->reg->number == MSR_OFFCORE_RSP_0 ||
		access->reg->number == MSR_OFFCORE_RSP_1) &&
	       READ_ONCE(access->v->vm->offcore_served);
}

static __always_inline struct vpmu_result without(u64 value, u64 dropped)
{
	if (value & dropped)
		return RESULT(BITS_DROPPED, value & ~dropped);
	return RESULT(ACCEPTED, value);
}

static struct vpmu_result write_counter(const struct vpmu_msr_access *access,
					u64 value)
{
	const struct vpmu_reg *reg = access->reg;

	if (access->by_vmm)
		value &= vpmu_counter_mask(&access->vcpu->arch.pmu,
					   reg->counter);
	else
		value = vpmu_kept_by_counter(access->vcpu, reg, value);
	return RESULT(ACCEPTED, value);
}

/*
 * Whether kvm-amd virtualises LBRs is in its private variables, and kernels differ
 * in the other bits that it keeps. Some versions of vmx_set_msr() drop LBR along
 * with BTF.
 */
static struct vpmu_result write_debugctl(const struct vpmu_msr_access *access,
					 u64 value)
{
	bool has_lbrs = access->features & VPMU_FEATURE_LBR;

	if (!value)
		return RESULT(ACCEPTED, 0);
	if (vpmu_host_is_amd)
		return boot_cpu_has(X86_FEATURE_LBRV) ? RESULT(UNKNOWN, 0) :
							RESULT(DISCARDED, 0);
	if ((value & DEBUGCTLMSR_LBR) &&
	    (has_lbrs ? value & DEBUGCTLMSR_BTF : access->by_vmm))
		return RESULT(UNKNOWN, 0);
	return without(value,
		       DEBUGCTLMSR_BTF | (has_lbrs ? 0 : DEBUGCTLMSR_LBR));
}

static struct vpmu_result write_other(const struct vpmu_msr_access *access,
				      u64 value)
{
	struct kvm_pmu *pmu = &access->vcpu->arch.pmu;

	switch (access->reg->number) {
	case AMD_GLOBAL_CTL:
		return without(value,
			       vpmu_dropped_by(access->vcpu, access->reg));
	case AMD_GLOBAL_STATUS:
		if (!access->by_vmm)
			return RESULT(DISCARDED, pmu->global_status);
		return RESULT(ACCEPTED, value);
	case AMD_GLOBAL_STATUS_SET:
		if (!access->by_vmm && (value & vpmu_status_reserved(pmu)))
			return RESULT(BITS_DROPPED, 0);
		fallthrough;
	case AMD_GLOBAL_STATUS_CLR:
	case MSR_CORE_PERF_GLOBAL_OVF_CTRL:
		if (access->by_vmm && value)
			return RESULT(DISCARDED, 0);
		return RESULT(ACCEPTED, 0);
	case MSR_IA32_DEBUGCTLMSR:
		return write_debugctl(access, value);
	case MSR_LBR_SELECT:
	case MSR_LBR_TOS:
		/* To the hardware, or to nowhere while the host has the LBRs. */
		return RESULT(UNKNOWN, 0);
	default:
		return RESULT(ACCEPTED, value);
	}
}

struct vpmu_result vpmu_write_result(const struct vpmu_msr_access *access,
				     u64 value)
{
	const struct vpmu_reg *reg = access->reg;

	if (reg->counter != VPMU_COUNTER_ID_NONE) {
		if (!has_counter_reg(access))
			return RESULT(DISCARDED, 0);
		if (reg->kind == VPMU_REG_COUNTER)
			return write_counter(access, value);
		return without(value, vpmu_dropped_by(access->vcpu, reg));
	}
	if (has_other_reg(access))
		return write_other(access, value);
	return is_emulated(access) ? RESULT(EMULATED, value) :
				     RESULT(DISCARDED, 0);
}

bool vpmu_has_plain_writes(const struct vpmu_msr_access *access)
{
	const struct vpmu_reg *reg = access->reg;

	if (reg->counter != VPMU_COUNTER_ID_NONE)
		return has_counter_reg(access);
	return has_other_reg(access) &&
	       (reg->number == MSR_CORE_PERF_FIXED_CTR_CTRL ||
		reg->number == MSR_CORE_PERF_GLOBAL_CTRL ||
		reg->number == AMD_GLOBAL_CTL || vpmu_clears_status(reg));
}

enum vpmu_outcome vpmu_read_outcome(const struct vpmu_msr_access *access,
				    u64 value)
{
	if (is_emulated(access))
		return VPMU_OUTCOME_EMULATED;
	/* An ignored read gives 0. */
	if (value)
		return VPMU_OUTCOME_ACCEPTED;
	if (access->reg->counter != VPMU_COUNTER_ID_NONE ?
		    has_counter_reg(access) :
		    has_other_reg(access))
		return VPMU_OUTCOME_ACCEPTED;
	return VPMU_OUTCOME_DISCARDED;
}

/* After a fault, what the register still holds. */
static u64 kept_after_fault(const struct vpmu_msr_access *access)
{
	struct kvm_pmu *pmu = &access->vcpu->arch.pmu;
	const struct vpmu_reg *reg = access->reg;

	if (reg->kind == VPMU_REG_SELECT &&
	    vpmu_has_counter(access->vcpu, reg->counter))
		return vpmu_pmc(pmu, reg->counter)->eventsel;
	if (!vpmu_has_global_ctrl(pmu))
		return 0;
	switch (reg->number) {
	case MSR_CORE_PERF_FIXED_CTR_CTRL:
		return pmu->fixed_ctr_ctrl;
	case MSR_CORE_PERF_GLOBAL_CTRL:
		return pmu->global_ctrl;
	case MSR_CORE_PERF_GLOBAL_STATUS:
		return pmu->global_status;
	case MSR_IA32_PEBS_ENABLE:
		return pmu->pebs_enable;
	default:
		return 0;
	}
}

struct vpmu_result vpmu_fault_result(const struct vpmu_msr_access *access)
{
	return RESULT(FAULTED, kept_after_fault(access));
}
