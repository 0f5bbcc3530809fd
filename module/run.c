// SPDX-License-Identifier: GPL-2.0
/*
 * When a vCPU runs. That gives the history its clock, and tells the guest's
 * changes from others': whatever happens outside KVM_RUN is not the guest's.
 */
#include "state/settle.h"
#include "watch.h"

static struct vpmu_vcpu *record_of(struct preempt_notifier *notifier,
				   struct kvm_vcpu **vcpu)
{
	*vcpu = container_of(notifier, struct kvm_vcpu, preempt_notifier);
	return vpmu_vcpu_of(*vcpu);
}

static void on_run(struct ftrace_regs *fregs)
{
	struct kvm_vcpu *vcpu = vpmu_call_arg(fregs, 0);
	struct vpmu_vcpu *v = vpmu_watch(vcpu);

	if (!v)
		return;
	v->rec.account.outside = true;
	vpmu_settle_all(v, vcpu);
	v->rec.account.outside = false;
	v->rec.account.wrong_core = !vpmu_arch_pmu_is_here(vcpu);
}

/* Other ioctls end in vcpu_put() too, and find the vCPU outside already. */
static void on_put(struct ftrace_regs *fregs)
{
	struct kvm_vcpu *vcpu = vpmu_call_arg(fregs, 0);
	struct vpmu_vcpu *v = vpmu_vcpu_of(vcpu);

	if (!v || v->rec.account.outside)
		return;
	vpmu_arch_put(v, vcpu);
	vpmu_settle_all(v, vcpu);
	v->rec.account.outside = true;
	/* This is for a VM that is older than the module, or a page that was away. */
	if (unlikely(atomic_read(&v->vm->cmdline_tries)))
		vpmu_vm_keep_cmdline(v->vm);
	WRITE_ONCE(v->rec.account.user_excluded_ns, 0);
}

/* KVM can be preempted while it frees an event, so only a halt is safe to look. */
static void on_sched_out(struct ftrace_regs *fregs)
{
	struct kvm_vcpu *vcpu;
	struct vpmu_vcpu *v = record_of(vpmu_call_arg(fregs, 0), &vcpu);

	if (!v)
		return;
	if (kvm_vcpu_is_blocking(vcpu))
		vpmu_settle_all(v, vcpu);
	else if (v->rec.account.enabled)
		vpmu_account_tick(&v->rec.account, vcpu->stat.exits);
}

/* Loading a vCPU also makes KVM count in its user mode again. */
static void on_sched_in(struct ftrace_regs *fregs)
{
	struct kvm_vcpu *vcpu;
	struct vpmu_vcpu *v = record_of(vpmu_call_arg(fregs, 0), &vcpu);

	if (!v)
		return;
	v->rec.account.wrong_core = !vpmu_arch_pmu_is_here(vcpu);
	vpmu_account_read_clock(&v->rec.account);
	WRITE_ONCE(v->rec.account.user_excluded_ns, 0);
	if (v->rec.account.enabled) {
		v->rec.account.tick_ns = ktime_get_mono_fast_ns();
		v->rec.account.preempted = true;
	}
}

/* This keeps the history fresh for readers who must not interrupt a guest. */
static void on_timer_tick(struct ftrace_regs *fregs)
{
	struct kvm_vcpu *vcpu = vpmu_interrupted_guest();
	struct vpmu_vcpu *v = vcpu ? vpmu_vcpu_of(vcpu) : NULL;

	if (v)
		vpmu_settle_in_interrupt(v, vcpu);
}

VPMU_DEFINE_HOOK(vpmu_run_hook, VPMU_HOOK_RUN,
		 { IN_KVM("kvm_arch_vcpu_ioctl_run"), .on_call = on_run },
		 { IN_KVM("vcpu_put"), .on_call = on_put },
		 { IN_KVM("kvm_sched_out"), .on_call = on_sched_out },
		 { IN_KVM("kvm_sched_in"), .on_call = on_sched_in },
		 { "perf_event_task_tick", .on_call = on_timer_tick });
