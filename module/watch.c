// SPDX-License-Identifier: GPL-2.0
/*
 * When records begin and end. Both hooks are permanent ftrace callbacks, which
 * root cannot switch off. So the host's fds are scanned only for vCPUs that are
 * older than the module, or that met a lack of memory.
 */
#include <linux/fdtable.h>
#include <linux/pid_namespace.h>

#include "state/snapshot.h"
#include "user/user.h"
#include "vm/fd.h"
#include "watch.h"

static bool loaded, has_seen_creation;
static unsigned int failed_scans; /* in a row; each doubles the next delay */

static void scan_again(struct work_struct *work);
static DECLARE_DELAYED_WORK(scan_work, scan_again);

static bool add_vcpu(struct kvm_vcpu *vcpu, struct task_struct *vmm)
{
	bool old = READ_ONCE(vcpu->stat.exits) || vcpu->vcpu_idx ||
		   (vmm != current && !READ_ONCE(loaded));

	if (vpmu_vcpu_add(vcpu, vmm, old)) {
		queue_delayed_work(vpmu_workqueue, &scan_work,
				   HZ << READ_ONCE(failed_scans));
		return false;
	}
	vpmu_debugfs_update();
	return true;
}

/*
 * A record that outlives its VM shows when KVM reuses an address. This finds the
 * vCPU's address in another VM's record.
 */
static bool is_in_another_vm(struct kvm_vcpu *vcpu)
{
	struct vpmu_vcpu *v;
	bool found;

	rcu_read_lock();
	v = vpmu_vcpu_of(vcpu);
	found = v && v->vm->address != vcpu->kvm;
	rcu_read_unlock();
	return found;
}

/* After add_vcpu(). If it fails, an earlier VM at this address has the record. */
static bool claim_record(struct kvm_vcpu *vcpu)
{
	struct vpmu_vcpu *v;
	bool claimed;

	rcu_read_lock();
	v = vpmu_vcpu_of(vcpu);
	claimed = v && !v->creation_seen;
	if (claimed)
		v->creation_seen = true;
	rcu_read_unlock();
	return claimed;
}

/*
 * A VM's creation can still fail after its own hooks, so its first vCPU stands
 * for it. alloc_fd() has just left next_fd behind the vCPU's new fd, unless
 * another thread has interfered; vpmu_vm_lock() checks that, and searches if so.
 */
static void on_vcpu_created(struct ftrace_regs *fregs)
{
	struct kvm_vcpu *vcpu = vpmu_call_arg(fregs, 0);
	unsigned int fd = READ_ONCE(current->files->next_fd) - 1;
	bool stale = is_in_another_vm(vcpu);
	struct task_struct *leader;

	WRITE_ONCE(has_seen_creation, true);
	vpmu_hook_set_silent(VPMU_HOOK_VCPU_CREATE, false);
	if (!add_vcpu(vcpu, current))
		return;
	if (!claim_record(vcpu) || stale)
		vpmu_hook_set_silent(VPMU_HOOK_VM_DESTROY, true);
	vpmu_vm_keep_cmdline(vpmu_vm_of(vcpu->kvm));
	/* The leader is the thread that is likeliest to stay. */
	rcu_read_lock();
	leader = READ_ONCE(current->group_leader);
	vpmu_vm_set_fd(vpmu_vm_of(vcpu->kvm),
		       READ_ONCE(leader->files) == current->files ? leader :
								    current,
		       fd);
	rcu_read_unlock();
}

VPMU_DEFINE_HOOK(vpmu_create_hook, VPMU_HOOK_VCPU_CREATE,
		 { IN_KVM("kvm_arch_vcpu_postcreate"),
		   .on_call = on_vcpu_created, .preemptible = true });

/* Nothing else can use the VM any more, and KVM has not freed its events yet. */
static void on_vm_destroyed(struct ftrace_regs *fregs)
{
	struct kvm *kvm = vpmu_call_arg(fregs, 0);
	struct vpmu_vm *vm = vpmu_vm_of(kvm);
	struct kvm_vcpu *vcpu;
	struct vpmu_vcpu *v;

	if (!vm)
		return;
	vpmu_for_each_vcpu(v, vm) {
		vcpu = vpmu_kvm_vcpu(kvm, v);
		if (!vcpu)
			continue;
		vpmu_snapshot_final(v, vcpu);
		vm->has_run |= vcpu->stat.exits;
	}
	WRITE_ONCE(vm->kvm_flags, vpmu_arch_vm_flags(kvm));
	vpmu_vm_set_dead(vm);
	vpmu_debugfs_update();
}

VPMU_DEFINE_HOOK(vpmu_destroy_hook, VPMU_HOOK_VM_DESTROY,
		 { IN_KVM("kvm_arch_pre_destroy_vm"),
		   .on_call = on_vm_destroyed, .preemptible = true });

/* A scan misses a vCPU whose fds are being moved, or that has none. */
struct vpmu_vcpu *vpmu_watch_late(struct kvm_vcpu *vcpu)
{
	if (vcpu && !delayed_work_pending(&scan_work) &&
	    add_vcpu(vcpu, current)) {
		/* Link-time optimisation can remove the call and leave the function. */
		if (READ_ONCE(loaded) && !vcpu->stat.exits &&
		    !READ_ONCE(has_seen_creation))
			vpmu_hook_set_silent(VPMU_HOOK_VCPU_CREATE, true);
		return vpmu_vcpu_of(vcpu);
	}
	if (READ_ONCE(loaded))
		vpmu_hook_missed();
	return NULL;
}

/* Under rcu_read_lock(). A child that has inherited the fd is not the VMM. */
static struct task_struct *find_vmm(struct kvm *kvm, struct task_struct *task)
{
	struct task_struct *creator = pid_task(
		find_pid_ns(kvm->userspace_pid, &init_pid_ns), PIDTYPE_PID);

	return creator && READ_ONCE(creator->mm) == kvm->mm ? creator : task;
}

/* Add one vCPU for each call, so that the locks are never held for long. */
static bool add_next_vcpu(struct kvm *kvm, struct task_struct *task,
			  unsigned int fd)
{
	struct vpmu_vm *vm = vpmu_vm_of(kvm);
	int i, known = vm ? READ_ONCE(vm->nr_vcpus) : 0;
	int online = atomic_read(&kvm->online_vcpus);
	struct kvm_vcpu *vcpu;
	bool added = false;

	rcu_read_lock();
	for (i = 0; known < online && i < online; i++) {
		vcpu = kvm_get_vcpu(kvm, (known + i) % online);
		if (!vcpu || vpmu_vcpu_of(vcpu))
			continue;
		added = add_vcpu(vcpu, find_vmm(kvm, task));
		break;
	}
	rcu_read_unlock();
	if (added)
		vpmu_vm_set_fd(vpmu_vm_of(kvm), task, fd);
	return added;
}

static void scan_again(struct work_struct *work)
{
	vpmu_scan_fds(add_next_vcpu);
	WRITE_ONCE(failed_scans, delayed_work_pending(&scan_work) ?
					 min(failed_scans + 1, 6U) :
					 0);
}

void vpmu_watch_init(void)
{
	vpmu_scan_fds(add_next_vcpu);
	WRITE_ONCE(loaded, true);
}

/*
 * The hook on a VM's destruction outlasts all that looks records up, or a new
 * vCPU could be matched with the record of a dead one.
 */
void vpmu_watch_exit(void)
{
	vpmu_hooks_exit(&vpmu_destroy_hook);
	cancel_delayed_work_sync(&scan_work);
	vpmu_hook_detach(&vpmu_destroy_hook);
}
