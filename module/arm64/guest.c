// SPDX-License-Identifier: GPL-2.0
/*
 * The guest's accesses to the PMU's system registers. They are seen before KVM
 * handles them, since a probe on the handler's return costs two exceptions. So
 * the outcome follows from KVM's rules, as it does on x86.
 */
#include <asm/kvm_emulate.h>

#include "access.h"
#include "state/settle.h"
#include "watch.h"

#define ESR_FIELD(name, esr) FIELD_GET(ESR_ELx_SYS64_ISS_##name##_MASK, esr)

/* Rt2 of MCRR is where the other syndromes have CRn, and is one bit longer. */
#define ESR_RT2 GENMASK(14, 10)
#define ESR_PAIR_OP1 GENMASK(19, 16)

/* What PMUSERENR_EL0 must have one of, for EL0 to make the access. */
static u64 needed_by_user(const struct vpmu_reg *reg, bool write)
{
	u64 needed = ARMV8_PMU_USERENR_EN;

	switch (reg->number) {
	case REG_PMINTENSET:
	case REG_PMINTENCLR:
		return 0;
	case REG_PMSWINC:
		return needed | ARMV8_PMU_USERENR_SW;
	case REG_PMSELR:
		return needed | ARMV8_PMU_USERENR_ER;
	case REG_PMCCNTR:
		return write ? needed : needed | ARMV8_PMU_USERENR_CR;
	}
	if (reg->kind == VPMU_REG_COUNTER && !write)
		needed |= ARMV8_PMU_USERENR_ER;
	return needed;
}

static __always_inline bool is_allowed(struct kvm_vcpu *vcpu,
				       const struct vpmu_reg *reg, bool write)
{
	if (!kvm_vcpu_has_pmu(vcpu) || (reg->number == REG_PMSWINC && !write))
		return false;
	if (likely(vcpu_mode_priv(vcpu)))
		return true;
	if (reg->number == REG_PMUSERENR)
		return !write;
	return vpmu_sys_reg(vcpu, PMUSERENR_EL0) & needed_by_user(reg, write);
}

/* The register that PMSELR_EL0 makes of PMXEVCNTR_EL0 or PMXEVTYPER_EL0. */
static const struct vpmu_reg *selected_reg(struct kvm_vcpu *vcpu, u32 number)
{
	unsigned int id = vpmu_selected_counter(vcpu);

	if (number == REG_PMXEVTYPER)
		return vpmu_reg_find(REG_PMEVTYPER0 + id);
	return vpmu_reg_find(id == VPMU_CYCLES ? REG_PMCCNTR :
						 REG_PMEVCNTR0 + id);
}

static u64 pmcr_after(struct kvm_vcpu *vcpu, u64 value)
{
	value &= VPMU_PMCR_STORED;
	if (VPMU_DROPS_LONG_COUNTERS && vpmu_counter_mask(vcpu, 0) != U64_MAX)
		value &= ~ARMV8_PMU_PMCR_LP;
	if (!vpmu_host_has_aarch32)
		value |= ARMV8_PMU_PMCR_LC;
	return (vpmu_read_pmcr(vcpu) & ~VPMU_PMCR_STORED) | value;
}

/* What the register will hold. */
static u64 kept_of(struct kvm_vcpu *vcpu, const struct vpmu_reg *reg, u64 value)
{
	if (reg->kind == VPMU_REG_COUNTER)
		return value & vpmu_counter_mask(vcpu, reg->counter);
	if (reg->kind == VPMU_REG_SELECT)
		return value & (vpmu_kept_filters(vcpu->kvm) |
				(vpmu_nr_events(vcpu->kvm) - 1));

	switch (reg->number) {
	case REG_PMCR:
		return pmcr_after(vcpu, value);
	case REG_PMCNTENSET:
	case REG_PMINTENSET:
	case REG_PMOVSSET:
		return vpmu_read_back(vcpu, reg) |
		       (value & vpmu_arch_counters(vcpu));
	case REG_PMCNTENCLR:
	case REG_PMINTENCLR:
	case REG_PMOVSCLR:
		return vpmu_read_back(vcpu, reg) & ~value;
	case REG_PMSELR:
		return value % VPMU_MAX_COUNTERS;
	case REG_PMUSERENR:
		return value & ARMV8_PMU_USERENR_MASK;
	default:
		return 0;
	}
}

static __always_inline void __on_access(struct kvm_vcpu *vcpu,
					const struct vpmu_reg *reg, bool write,
					u64 value)
{
	struct vpmu_record record = {
		.type = write ? VPMU_RECORD_WRITE : VPMU_RECORD_READ,
		.origin = VPMU_ORIGIN_GUEST,
		.value = write ? value : 0,
	};
	bool allowed = is_allowed(vcpu, reg, write);
	struct vpmu_vcpu *v = vpmu_watch(vcpu);

	if (unlikely(!v))
		return;
	if (reg->number == REG_PMXEVCNTR || reg->number == REG_PMXEVTYPER)
		reg = selected_reg(vcpu, reg->number);
	if (reg->counter != VPMU_COUNTER_ID_NONE && reg->counter != VPMU_CYCLES)
		allowed = allowed && reg->counter < vpmu_nr_general(vcpu);

	if (unlikely(!allowed)) {
		record.outcome = VPMU_OUTCOME_FAULTED;
		record.kept = write ? vpmu_read_back(vcpu, reg) : 0;
	} else if (write) {
		record.kept = kept_of(vcpu, reg, value);
		if (vpmu_dropped_bits(vcpu, reg, &record))
			record.outcome = VPMU_OUTCOME_BITS_DROPPED;
	}
	vpmu_record_access(&v->rec, reg, &record);
	if (allowed && write) {
		vpmu_account_logged(&v->rec.account, vcpu->stat.exits,
				    record.time_ns);
		vpmu_settle_write(v, vcpu, reg, value, record.kept);
	} else if (allowed && reg->kind == VPMU_REG_COUNTER) {
		vpmu_guest_has_read(v, vcpu, reg->counter);
	}
}

/* Each copy knows its record's type, so that the compiler can drop the rest. */
static void on_access(struct kvm_vcpu *vcpu, const struct vpmu_reg *reg,
		      bool write, u64 value)
{
	if (write)
		__on_access(vcpu, reg, true, value);
	else
		__on_access(vcpu, reg, false, 0);
}

static bool is_write(u64 esr)
{
	return !(esr & ESR_ELx_SYS64_ISS_DIR_READ);
}

/* KVM's own decoding of a trap is in a private struct, so use the syndrome. */
static void on_trap(void *data, unsigned long esr)
{
	const struct vpmu_reg *reg = vpmu_reg_find(VPMU_ARM64_REG(
		ESR_FIELD(OP0, esr), ESR_FIELD(OP1, esr), ESR_FIELD(CRN, esr),
		ESR_FIELD(CRM, esr), ESR_FIELD(OP2, esr)));
	struct kvm_vcpu *vcpu;

	if (!reg)
		return;
	preempt_disable();
	vcpu = vpmu_loaded_vcpu();
	if (likely(vcpu))
		on_access(vcpu, reg, is_write(esr),
			  vcpu_get_reg(vcpu, ESR_FIELD(RT, esr)));
	else
		vpmu_watch_late(NULL);
	preempt_enable();
}

/* AArch32 has the same CRn, CRm and op2, and those in the same bits. */
static void on_aarch32_trap(struct ftrace_regs *fregs)
{
	struct kvm_vcpu *vcpu = vpmu_call_arg(fregs, 0);
	u64 esr = kvm_vcpu_get_esr(vcpu);
	u32 crn = ESR_FIELD(CRN, esr), crm = ESR_FIELD(CRM, esr);
	u32 op2 = ESR_FIELD(OP2, esr);
	const struct vpmu_reg *reg =
		vpmu_reg_find(EL0_REG(crn, crm, op2)) ?:
			vpmu_reg_find(EL1_REG(crn, crm, op2));

	if (reg && !ESR_FIELD(OP1, esr))
		on_access(vcpu, reg, is_write(esr),
			  (u32)vcpu_get_reg(vcpu, ESR_FIELD(RT, esr)));
}

/* MRRC and MCRR, which of the PMU's registers only the cycle counter has. */
static void on_aarch32_pair_trap(struct ftrace_regs *fregs)
{
	struct kvm_vcpu *vcpu = vpmu_call_arg(fregs, 0);
	u64 esr = kvm_vcpu_get_esr(vcpu);

	if (ESR_FIELD(CRM, esr) == 9 && !FIELD_GET(ESR_PAIR_OP1, esr))
		on_access(vcpu, vpmu_reg_find(REG_PMCCNTR), is_write(esr),
			  (u32)vcpu_get_reg(vcpu, ESR_FIELD(RT, esr)) |
				  vcpu_get_reg(vcpu, FIELD_GET(ESR_RT2, esr))
					  << 32);
}

VPMU_DEFINE_HOOK(vpmu_guest_access_hook, VPMU_HOOK_GUEST_ACCESS,
		 { "kvm_handle_sys_reg", .on_trace = on_trap },
		 { IN_KVM("kvm_handle_cp15_32"), .on_call = on_aarch32_trap },
		 { IN_KVM("kvm_handle_cp15_64"),
		   .on_call = on_aarch32_pair_trap });
