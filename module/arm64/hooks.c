// SPDX-License-Identifier: GPL-2.0
/* The small hooks: overflow and reset. */
#include "hook.h"
#include "look.h"
#include "record/record.h"
#include "state/settle.h"

/* Interrupt or NMI context. */
static void on_overflow(struct ftrace_regs *fregs)
{
	struct perf_event *event = vpmu_call_arg(fregs, 0);
	struct kvm_pmc *pmc = event->overflow_handler_context;
	struct kvm_vcpu *vcpu =
		container_of(pmc - pmc->idx, struct kvm_vcpu, arch.pmu.pmc[0]);
	struct vpmu_vcpu *v = vpmu_vcpu_of(vcpu);
	u64 value = vpmu_sys_reg(vcpu, PMEVCNTR0_EL0 + pmc->idx) +
		    local64_read(&event->count);
	int top_bit = __fls(vpmu_overflow_mask(vcpu, pmc->idx));

	if (!v)
		return;
	vpmu_note_overflow(&v->rec, vcpu, pmc->idx,
			   sign_extend64(value, top_bit));
	if (VPMU_RESYNCS_AFTER_OVERFLOW || !has_vhe() ||
	    READ_ONCE(v->rec.account.user_excluded_ns))
		return;
	/* A guest takes an interrupt before it runs any more user code. */
	WRITE_ONCE(v->rec.account.user_excluded_ns,
		   vpmu_sys_reg(vcpu, PMINTENSET_EL1) & (3UL << pmc->idx) ?
			   VPMU_AFTER_HANDLER :
			   ktime_get_mono_fast_ns());
}

static VPMU_DEFINE_HOOK(overflow_hook, VPMU_HOOK_OVERFLOW,
			{ IN_KVM("kvm_pmu_perf_overflow"),
			  .on_call = on_overflow });

static void on_reset(struct ftrace_regs *fregs)
{
	struct kvm_vcpu *vcpu = vpmu_call_arg(fregs, 0);
	struct vpmu_vcpu *v = vpmu_vcpu_of(vcpu);

	if (!v)
		return;
	vpmu_record_reset(&v->rec, vcpu->stat.exits);
	vpmu_settle_and_forget(v, vcpu);
	v->arch.restored = 0;
}

static VPMU_DEFINE_HOOK(reset_hook, VPMU_HOOK_RESET,
			{ IN_KVM("kvm_reset_vcpu"), .on_call = on_reset });

bool vpmu_arch_attach_optional(void)
{
	int missing = vpmu_hook_attach(&overflow_hook);

	missing |= vpmu_hook_attach(&reset_hook);
	vpmu_hook_attach(&vpmu_increment_hook);
	return !missing;
}
