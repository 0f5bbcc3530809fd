// SPDX-License-Identifier: GPL-2.0
/* The small hooks: overflow and reset. */
#include "hook.h"
#include "pmu.h"
#include "record/record.h"
#include "state/settle.h"

#define RESET_VECTOR 0xfff0

/*
 * NMI context. KVM ignores an overflow while it owes the counter a reprogram. For
 * a PEBS event the call means that the buffer is full, whichever counter filled it.
 */
static void on_overflow(struct ftrace_regs *fregs)
{
	struct perf_event *event = vpmu_call_arg(fregs, 0);
	struct kvm_pmc *pmc = event->overflow_handler_context;
	struct vpmu_vcpu *v = vpmu_vcpu_of(pmc->vcpu);
	struct kvm_pmu *pmu = &pmc->vcpu->arch.pmu;
	u64 value = pmc->counter + local64_read(&event->count);
	u64 mask = vpmu_counter_mask(pmu, pmc->idx);

	if (v && mask && !event->attr.precise_ip &&
	    !test_bit(pmc->idx, pmu->reprogram_pmi))
		vpmu_record_overflow(&v->rec, pmc->idx,
				     sign_extend64(value, __fls(mask)));
}

static VPMU_DEFINE_HOOK(overflow_hook, VPMU_HOOK_OVERFLOW,
			{ IN_KVM("kvm_perf_overflow"),
			  .on_call = on_overflow });

static void on_init_signal(struct ftrace_regs *fregs)
{
	struct kvm_vcpu *vcpu = vpmu_call_arg(fregs, 0);
	struct vpmu_vcpu *v = vpmu_vcpu_of(vcpu);

	if (v && (u8)vpmu_ftrace_argument(fregs, 1))
		vpmu_record_reset(&v->rec, vcpu->stat.exits);
}

/* KVM has no ioctl for a reset: the VMM sets the registers one by one. */
static void on_set_regs(struct ftrace_regs *fregs)
{
	struct kvm_regs *guest_regs = vpmu_call_arg(fregs, 1);
	struct kvm_vcpu *vcpu = vpmu_call_arg(fregs, 0);
	struct vpmu_vcpu *v = vpmu_vcpu_of(vcpu);

	if (!v || guest_regs->rip != RESET_VECTOR)
		return;
	vpmu_record_reset(&v->rec, vcpu->stat.exits);
	vpmu_settle_and_forget(v, vcpu);
}

static VPMU_DEFINE_HOOK(reset_hook, VPMU_HOOK_RESET,
			{ IN_KVM("kvm_vcpu_reset"), .on_call = on_init_signal },
			{ IN_KVM("kvm_arch_vcpu_ioctl_set_regs"),
			  .on_call = on_set_regs });

bool vpmu_arch_attach_optional(void)
{
	int missing = vpmu_hook_attach(&overflow_hook);

	missing |= vpmu_hook_attach(&reset_hook);
	missing |= vpmu_hook_attach(&vpmu_reprogram_hook);
	vpmu_hook_attach(&vpmu_interrupt_hook);
	vpmu_rdpmc_init();
	return !missing;
}
