// SPDX-License-Identifier: GPL-2.0
/*
 * KVM's reprogramming of counters. It follows every change to a counter's setup,
 * every overflow and every emulated instruction that a counter counts, and it
 * wipes out the backing event's count and error state.
 */
#include "look.h"
#include "record/record.h"
#include "state/settle.h"

/* KVM signals such an overflow through a function that is inlined. */
static noinline void note_emulated_overflow(struct vpmu_vcpu *v,
					    unsigned int id)
{
	vpmu_shadow(&v->rec.account, id)->loss_flags |= VPMU_LOSS_EMULATED;
	vpmu_record_overflow(&v->rec, id, 0);
}

/* The counter runs on as it was, so perhaps the filter has changed. */
static __always_inline bool has_no_reason(struct vpmu_shadow *shadow,
					  const struct vpmu_look *look)
{
	return look->enables == VPMU_ENABLED &&
	       shadow->enables == VPMU_ENABLED && !look->emulated &&
	       READ_ONCE(shadow->overflows) == shadow->overflows_booked;
}

static noinline void settle_one(struct vpmu_vcpu *v, struct kvm_vcpu *vcpu,
				unsigned int id)
{
	struct vpmu_look look;

	vpmu_arch_look(vcpu, &v->rec.totals, id, &look);
	if (unlikely(look.value < look.emulated))
		note_emulated_overflow(v, id);
	if (has_no_reason(vpmu_shadow(&v->rec.account, id), &look))
		vpmu_shadow(&v->rec.account, id)->steady = NULL;
	vpmu_settle_look(v, vcpu, id, &look, VPMU_LOOK_PAUSING);
}

static __always_inline bool emulation_wraps(struct kvm_pmu *pmu,
					    struct kvm_pmc *pmc)
{
	u64 emulated = vpmu_emulated_count(pmc);

	return emulated &&
	       emulated > (~pmc->counter & vpmu_counter_mask(pmu, pmc->idx));
}

/*
 * The same for a counter that is idle or in order, or else this returns false.
 * The look has only what that needs, and stays in registers.
 */
static __always_inline bool try_steady(struct vpmu_vcpu *v,
				       struct kvm_vcpu *vcpu, unsigned int id)
{
	struct vpmu_account *account = &v->rec.account;
	struct vpmu_shadow *shadow = vpmu_shadow(account, id);
	struct kvm_pmu *pmu = &vcpu->arch.pmu;
	struct kvm_pmc *pmc = vpmu_pmc(pmu, id);
	struct vpmu_look look = {};

	/* GCC would work this address out anew for nearly every access. */
	OPTIMIZER_HIDE_VAR(shadow);
	look_at_select(pmu, pmc, id, &look);
	if (!((look.enables | shadow->enables) & VPMU_PART_ENABLE) &&
	    (shadow->steady || !(account->used & BIT(id)))) {
		v->arch.idle |= BIT(id);
		v->arch.lagging |= BIT(id);
		return true;
	}
	if (unlikely(!vpmu_is_steady(shadow, &look)))
		return false;
	if (shadow->enables != VPMU_ENABLED) {
		look.value = pmc->counter;
		return !has_running_event(pmc) && !emulation_wraps(pmu, pmc) &&
		       vpmu_steady_stood(account, shadow, id, &look,
					 VPMU_LOOK_PAUSING, &vcpu->stat.exits);
	}

	if (unlikely(!has_running_event(pmc) || !overflows_show(pmu, pmc) ||
		     !vpmu_update_own_event(pmc->perf_event)))
		return false;
	look.count = local64_read(&pmc->perf_event->count);
	look.loss_flags = pmc->intr ? VPMU_LOSS_INTERRUPT : 0;
	look.mask = vpmu_counter_mask(pmu, id);
	look.overflow_mask = look.mask;
	look_at_value(pmc, &look);
	return likely(look.value >= look.emulated) &&
	       !has_no_reason(shadow, &look) &&
	       vpmu_steady_ran(account, shadow, id, &look, VPMU_LOOK_PAUSING,
			       &vcpu->stat.exits);
}

static void on_handle_event(struct ftrace_regs *fregs)
{
	struct kvm_vcpu *vcpu = vpmu_call_arg(fregs, 0);
	struct kvm_pmu *pmu = &vcpu->arch.pmu;
	unsigned long ids = READ_ONCE(pmu->reprogram_pmi[0]) &
			    pmu->all_valid_pmc_idx[0] & VPMU_COUNTER_IDS;
	struct vpmu_vcpu *v = ids ? vpmu_vcpu_of(vcpu) : NULL;

	if (!v)
		return;
	/* Nested VMX can load a select without passing the kvm_msr tracepoint. */
	if (unlikely(vcpu->arch.cr4 & X86_CR4_VMXE))
		v->arch.idle = 0;
	for (ids &= ~v->arch.idle; ids; ids &= ids - 1) {
		if (unlikely(!try_steady(v, vcpu, __ffs(ids))))
			settle_one(v, vcpu, __ffs(ids));
	}
}

/*
 * The shadows of idle counters have not followed the global control. They have to
 * before the VMM can change it, or the guest's last change would pass for its.
 */
void vpmu_arch_put(struct vpmu_vcpu *v, struct kvm_vcpu *vcpu)
{
	struct vpmu_shadow *shadow;
	unsigned int id;

	/* A write that KVM has yet to act on is still the guest's. */
	if (vpmu_reprogram_is_pending(vcpu))
		v->rec.account.unsettled = true;
	for (; v->arch.lagging; v->arch.lagging &= v->arch.lagging - 1) {
		id = __ffs(v->arch.lagging);
		shadow = vpmu_shadow(&v->rec.account, id);
		if (!(shadow->enables & VPMU_PART_ENABLE))
			shadow->enables = global_part(&vcpu->arch.pmu, id) |
					  (shadow->stopped & VPMU_PART_GLOBAL);
	}
	v->arch.idle = 0;
}

/*
 * Older kernels add an emulated instruction to pmc->counter just before this
 * call, and signal an overflow if the value afterwards is below the one before.
 */
static void on_reprogram_counter(struct ftrace_regs *fregs)
{
	struct kvm_pmc *pmc = vpmu_call_arg(fregs, 0);
	struct kvm_vcpu *vcpu = pmc->vcpu;
	struct vpmu_vcpu *v = vpmu_vcpu_of(vcpu);
	struct vpmu_shadow *shadow;
	struct vpmu_look look;
	u64 before;

	if (!v || !vpmu_has_counter(vcpu, pmc->idx))
		return;
	shadow = vpmu_shadow(&v->rec.account, pmc->idx);
	/* After a reset, the VMM is still clearing what the old guest left. */
	if (v->rec.account.outside && !shadow->has_value)
		return;
	vpmu_arch_look(vcpu, &v->rec.totals, pmc->idx, &look);
	before = (pmc->counter - 1) & look.mask;
	if (v->rec.account.outside)
		shadow->steady = NULL;
	else if (look.value < before && shadow->has_value &&
		 before == ((shadow->value - shadow->count) & look.mask) &&
		 !test_bit(pmc->idx, vcpu->arch.pmu.reprogram_pmi))
		note_emulated_overflow(v, pmc->idx);
	vpmu_settle_look(v, vcpu, pmc->idx, &look, VPMU_LOOK_PAUSING);
}

/* For a mediated vPMU, the write itself wipes out the filter's verdict. */
static void on_set_msr(struct ftrace_regs *fregs)
{
	struct kvm_vcpu *vcpu = vpmu_call_arg(fregs, 0);
	struct vpmu_vcpu *v =
		vpmu_kvm_is_mediated(vcpu->kvm) ? vpmu_vcpu_of(vcpu) : NULL;

	if (v && !v->rec.account.outside)
		vpmu_settle_all(v, vcpu);
}

static struct vpmu_probe probes[] = {
	{ VPMU_DEFERRED_REPROGRAM ? IN_KVM("kvm_pmu_handle_event") :
				    IN_KVM("reprogram_counter"),
	  .on_call = VPMU_DEFERRED_REPROGRAM ? on_handle_event :
					       on_reprogram_counter },
	{ IN_KVM("kvm_pmu_set_msr"), .on_call = on_set_msr },
};

const struct vpmu_hook_probes vpmu_reprogram_hook = {
	VPMU_HOOK_REPROGRAM, probes, 1 + __is_defined(VPMU_HAS_MEDIATED)
};
