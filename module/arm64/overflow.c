// SPDX-License-Identifier: GPL-2.0
/* An overflow's records, whether an event or a software increment caused it. */
#include "look.h"
#include "record/record.h"

/* The interrupt is a level, which follows from the registers. */
static void record(struct vpmu_recorder *rec, struct kvm_vcpu *vcpu,
		   unsigned int id, s64 past)
{
	bool raised = vpmu_sys_reg(vcpu, PMINTENSET_EL1) & BIT(id) &&
		      vpmu_is_running(vcpu);

	vpmu_record_overflow(rec, id, past);
	vpmu_record_interrupt(rec,
			      raised ? VPMU_RECORD_INTERRUPT_RAISED :
				       VPMU_RECORD_INTERRUPT_MASKED,
			      id);
}

/* KVM has yet to add the carry to the upper half of a chain. */
void vpmu_note_overflow(struct vpmu_recorder *rec, struct kvm_vcpu *vcpu,
			unsigned int id, s64 past)
{
	record(rec, vcpu, id, past);
	if (vpmu_is_running(vcpu) && vpmu_overflow_mask(vcpu, id) == U32_MAX &&
	    carries(vcpu, id) &&
	    (u32)vpmu_sys_reg(vcpu, PMEVCNTR0_EL0 + id + 1) == U32_MAX)
		record(rec, vcpu, id + 1, 0);
}
