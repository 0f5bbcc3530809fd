/* SPDX-License-Identifier: GPL-2.0 */
/* What the history needs to know of a counter; inline for the guest's writes. */
#ifndef VPMU_ARM64_LOOK_H
#define VPMU_ARM64_LOOK_H

#include "pmu.h"
#include "state/event.h"

static __always_inline u64 vpmu_overflow_mask(struct kvm_vcpu *vcpu,
					      unsigned int id)
{
	u64 wide = id == VPMU_CYCLES ? ARMV8_PMU_PMCR_LC : ARMV8_PMU_PMCR_LP;

	return vpmu_sys_reg(vcpu, PMCR_EL0) & wide ?
		       vpmu_counter_mask(vcpu, id) :
		       U32_MAX;
}

static inline bool carries(struct kvm_vcpu *vcpu, unsigned int id)
{
	return id % 2 == 0 && id + 1 < VPMU_CYCLES &&
	       (vpmu_sys_reg(vcpu, PMCNTENSET_EL0) & BIT(id + 1)) &&
	       vpmu_event_number(vcpu, id + 1) == ARMV8_PMUV3_PERFCTR_CHAIN;
}

/* The registers' part of a look, for these values of them. */
static __always_inline void vpmu_look_at_setup(struct kvm_vcpu *vcpu,
					       unsigned int id, u64 type,
					       bool enabled, bool running,
					       struct vpmu_look *look)
{
	u32 rings = vpmu_rings(type);

	look->config = id == VPMU_CYCLES ?
			       ARMV8_PMUV3_PERFCTR_CPU_CYCLES :
			       type & (vpmu_nr_events(vcpu->kvm) - 1);
	look->flags = (rings & VPMU_COUNTER_USER ? VPMU_HISTORY_USER : 0) |
		      (rings & VPMU_COUNTER_KERNEL ? VPMU_HISTORY_KERNEL : 0);
	look->enables = running ? VPMU_PART_GLOBAL : 0;
	/* The upper half of a chain is no event of its own, and MDCR_EL2 is not followed. */
	if (enabled && rings && !vpmu_has_el2(vcpu) &&
	    look->config != ARMV8_PMUV3_PERFCTR_CHAIN)
		look->enables |= VPMU_PART_ENABLE;
}

/* The part that follows from the event's count. */
static __always_inline void vpmu_look_at_value(struct kvm_vcpu *vcpu,
					       unsigned int id,
					       struct vpmu_look *look)
{
	look->mask = vpmu_counter_mask(vcpu, id);
	look->overflow_mask = vpmu_overflow_mask(vcpu, id);
	look->value = (vpmu_sys_reg(vcpu, PMEVCNTR0_EL0 + id) + look->count) &
		      look->mask;
	if (vpmu_sys_reg(vcpu, PMINTENSET_EL1) & BIT(id))
		look->loss_flags |= VPMU_LOSS_INTERRUPT;
	if (look->overflow_mask != look->mask)
		look->loss_flags |= VPMU_LOSS_SHORT;
}

/* Starts a look, and fills in all but the setup. */
void vpmu_look_at_backing(struct kvm_vcpu *vcpu,
			  struct vpmu_vcpu_totals *totals, unsigned int id,
			  struct vpmu_look *look);

#endif /* VPMU_ARM64_LOOK_H */
