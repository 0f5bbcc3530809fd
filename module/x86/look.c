// SPDX-License-Identifier: GPL-2.0
/* A whole look at a counter. */
#include "look.h"

/* Host perf knows which register an event needs, but may swap the offcore pair. */
static u64 asked_for_extra(struct vpmu_vcpu_totals *totals,
			   struct perf_event *event)
{
	u32 msr = event->hw.extra_reg.reg;
	u16 code = event->attr.config;
	const struct vpmu_reg *reg;

	if (msr == MSR_OFFCORE_RSP_0 || msr == MSR_OFFCORE_RSP_1)
		msr = MSR_OFFCORE_RSP_0 +
		      (code == 0x01bb || code == 0x02b7 || code == 0x012b);
	reg = vpmu_reg_find(msr);
	return reg ? vpmu_totals_reg(totals, reg->slot)->last_write.value : 0;
}

/* KVM keeps no verdict of the filter, so that is what is left over. */
static enum vpmu_cause why_no_event(struct kvm_vcpu *vcpu, struct kvm_pmc *pmc)
{
	if (!pmc->perf_event && pmc->current_config)
		return VPMU_CAUSE_REFUSED;
	return vpmu_has_filter(vcpu) ? VPMU_CAUSE_FILTERED : VPMU_CAUSE_UNKNOWN;
}

void vpmu_arch_look(struct kvm_vcpu *vcpu, struct vpmu_vcpu_totals *totals,
		    unsigned int id, struct vpmu_look *look)
{
	struct kvm_pmu *pmu = &vcpu->arch.pmu;
	struct kvm_pmc *pmc = vpmu_pmc(pmu, id);
	struct perf_event *event = pmc->perf_event;

	*look = (struct vpmu_look){ .mask = vpmu_counter_mask(pmu, id) };
	look_at_select(pmu, pmc, id, look);
	if (vpmu_kvm_is_mediated(vcpu->kvm)) {
		look->flags |= VPMU_HISTORY_HIDDEN;
		if (vpmu_mediated_is_filtered(vcpu, id))
			look->cause = VPMU_CAUSE_FILTERED;
	} else if (has_running_event(pmc)) {
		vpmu_look_at_event(event, look);
		if (unlikely(event->hw.extra_reg.reg))
			look->config1 = asked_for_extra(totals, event);
		if (pmc->intr)
			look->loss_flags |= VPMU_LOSS_INTERRUPT;
		if (overflows_show(pmu, pmc))
			look->overflow_mask = look->mask;
	} else {
		look->cause = why_no_event(vcpu, pmc);
	}
	look_at_value(pmc, look);
}
