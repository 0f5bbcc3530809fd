// SPDX-License-Identifier: GPL-2.0
/* Following the creation of vCPUs and the end of VMs. */
#include "canary.h"
#include "discover.h"
#include "lifecycle.h"
#include "registry.h"

#define PATROL_PERIOD (VPMU_CANARY_SECONDS * HZ)

static atomic_t scan_owed;
static bool started;

/* Until the first scan has ended, unknown vCPUs are to be expected. */
void vpmu_lifecycle_missed(void)
{
	if (!READ_ONCE(started))
		return;
	vpmu_probe_missed();
	atomic_set(&scan_owed, 1);
}

/*
 * Without ftrace an x86 kprobe is an int3 until it has been optimised, and that
 * counts as an NMI, where we may neither lock nor allocate. A scan catches up.
 */
static bool must_skip(void)
{
	if (!in_nmi())
		return false;
	vpmu_note_disarmed();
	atomic_set(&scan_owed, 1);
	return true;
}

/* A VM's creation can still fail after its own hooks, so vCPUs stand for it. */
static int on_vcpu_created(struct kprobe *probe, struct pt_regs *regs)
{
	if (must_skip())
		return 0;
	if (vpmu_watch_vcpu(vpmu_probe_arg(regs, 0), current, 0,
			    GFP_NOWAIT | __GFP_NOWARN))
		atomic_set(&scan_owed, 1);
	return 0;
}

VPMU_DEFINE_HOOK(vpmu_create_hook, VPMU_HOOK_VCPU_CREATE,
		 { "kvm_arch_vcpu_postcreate", .on_call = on_vcpu_created });

static void keep_last_state(struct vpmu_vm *vm, struct kvm *kvm)
{
	struct kvm_vcpu *vcpu;
	struct vpmu_vcpu *v;
	unsigned long i;

	kvm_for_each_vcpu(i, vcpu, kvm) {
		v = vpmu_vm_find_vcpu(vm, vcpu->vcpu_id);
		if (v && v->address == vcpu)
			vpmu_snapshot_final(v, vcpu);
	}
	vpmu_vm_update_flags(vm, kvm);
}

/* KVM has freed a part of the VM's identity by now, so go by its address. */
static int on_vm_destroyed(struct kprobe *probe, struct pt_regs *regs)
{
	struct kvm *kvm = vpmu_probe_arg(regs, 0);
	struct vpmu_vm *vm = must_skip() ? NULL : vpmu_vm_get_at(kvm);

	if (!vm)
		return 0;
	/* Otherwise the record is of an earlier VM, whose end went unseen. */
	if (vm->identity.creator == kvm->userspace_pid)
		keep_last_state(vm, kvm);
	vpmu_vm_bury(vm);
	vpmu_vm_put(vm);
	return 0;
}

VPMU_DEFINE_HOOK(vpmu_destroy_hook, VPMU_HOOK_VM_DESTROY,
		 { "kvm_arch_pre_destroy_vm", .on_call = on_vm_destroyed });

static void patrol(struct work_struct *work)
{
	u64 missed = vpmu_registry_missed_vcpus();

	if (vpmu_probes_disarmed())
		atomic_set(&scan_owed, 1);
	else if (atomic_xchg(&scan_owed, 0) || vpmu_burial_is_pending())
		vpmu_scan();
	if (missed != vpmu_registry_missed_vcpus())
		atomic_set(&scan_owed, 1);
	queue_delayed_work(vpmu_workqueue, to_delayed_work(work),
			   PATROL_PERIOD);
}

static DECLARE_DELAYED_WORK(patrol_work, patrol);

void vpmu_lifecycle_start(void)
{
	if (vpmu_scan() || vpmu_registry_missed_vcpus())
		atomic_set(&scan_owed, 1);
	WRITE_ONCE(started, true);
	queue_delayed_work(vpmu_workqueue, &patrol_work, PATROL_PERIOD);
}

void vpmu_lifecycle_stop(void)
{
	cancel_delayed_work_sync(&patrol_work);
}
