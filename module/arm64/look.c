// SPDX-License-Identifier: GPL-2.0
/* The parts of look.h that need not be inline. */
#include "look.h"

bool vpmu_arch_pmu_is_here(struct kvm_vcpu *vcpu)
{
	struct arm_pmu *pmu = READ_ONCE(vcpu->kvm->arch.arm_pmu);

	return !pmu ||
	       cpumask_test_cpu(smp_processor_id(), &pmu->supported_cpus);
}

static enum vpmu_cause why_no_event(struct kvm_vcpu *vcpu,
				    struct vpmu_vcpu_totals *totals,
				    unsigned int id)
{
	struct vpmu_counter_totals *counter = vpmu_totals_counter(totals, id);
	unsigned int number = vpmu_event_number(vcpu, id);

	if (number == ARMV8_PMUV3_PERFCTR_SW_INCR)
		return 0;
	if (vpmu_event_is_filtered(vcpu->kvm, number))
		return VPMU_CAUSE_FILTERED;
	return counter->create_error_ns > counter->created_ns ?
		       VPMU_CAUSE_REFUSED :
		       VPMU_CAUSE_UNKNOWN;
}

void vpmu_look_at_backing(struct kvm_vcpu *vcpu,
			  struct vpmu_vcpu_totals *totals, unsigned int id,
			  struct vpmu_look *look)
{
	struct perf_event *event = vcpu->arch.pmu.pmc[id].perf_event;

	*look = (struct vpmu_look){};
	if (event)
		vpmu_look_at_event(event, look);
	else
		look->cause = why_no_event(vcpu, totals, id);
	vpmu_look_at_value(vcpu, id, look);
	/* KVM sets a software counter's overflow bit in the step that wraps it. */
	if (!event)
		look->overflow_mask = 0;
	if (look->overflow_mask == U32_MAX && carries(vcpu, id))
		look->loss_flags |= VPMU_LOSS_CARRY;
}

void vpmu_arch_look(struct kvm_vcpu *vcpu, struct vpmu_vcpu_totals *totals,
		    unsigned int id, struct vpmu_look *look)
{
	vpmu_look_at_backing(vcpu, totals, id, look);
	vpmu_look_at_setup(vcpu, id, vpmu_sys_reg(vcpu, PMEVTYPER0_EL0 + id),
			   vpmu_sys_reg(vcpu, PMCNTENSET_EL0) & BIT(id),
			   vpmu_is_running(vcpu), look);
}
