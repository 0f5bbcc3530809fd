/* SPDX-License-Identifier: GPL-2.0 */
/* What the guest's accesses and the VMM's have in common. */
#ifndef VPMU_ARM64_ACCESS_H
#define VPMU_ARM64_ACCESS_H

#include "pmu.h"
#include "record/record.h"
#include "vm/vm.h"

/* PMCR's low byte, less P and C, which are commands. */
#define VPMU_PMCR_STORED 0xf9ULL

static inline unsigned int vpmu_selected_counter(struct kvm_vcpu *vcpu)
{
	return vpmu_sys_reg(vcpu, PMSELR_EL0) % VPMU_MAX_COUNTERS;
}

/* What a register other than a counter holds now. */
u64 vpmu_read_back(struct kvm_vcpu *vcpu, const struct vpmu_reg *reg);

/*
 * Whether a write lost bits that its register is meant to keep. Masks ignore absent
 * counters, and a guest without EL2 may ask to count there, as that bit is RES0.
 */
static __always_inline bool vpmu_dropped_bits(struct kvm_vcpu *vcpu,
					      const struct vpmu_reg *reg,
					      const struct vpmu_record *record)
{
	u64 lost = record->value & ~record->kept;

	if (reg->kind == VPMU_REG_SELECT &&
	    reg->counter != VPMU_COUNTER_ID_NONE)
		return (lost & ~VPMU_TYPE_NSH) &&
		       (vpmu_arch_counters(vcpu) & BIT(reg->counter));
	if (reg->number == REG_PMCR)
		return lost & VPMU_PMCR_STORED;
	return reg->number == REG_PMUSERENR && lost;
}

/* Tell the history of a write that KVM is about to accept from the guest. */
void vpmu_settle_write(struct vpmu_vcpu *v, struct kvm_vcpu *vcpu,
		       const struct vpmu_reg *reg, u64 value, u64 kept);

#endif /* VPMU_ARM64_ACCESS_H */
