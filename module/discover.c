// SPDX-License-Identifier: GPL-2.0
/*
 * Reaching VMs through their descriptors. KVM's list of VMs is private, and a
 * descriptor is the only proof that a struct kvm still exists.
 */
#include <linux/fdtable.h>
#include <linux/magic.h>
#include <linux/module.h>
#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "canary.h"
#include "discover.h"
#include "registry.h"

/* Whoever closed an orphan's last descriptor is on the way to our probe. */
#define ORPHAN_GRACE_NS NSEC_PER_SEC

/* Keeps one scan from adding a VM that another has just given up on. */
static DEFINE_MUTEX(scan_lock);
static u64 nr_scans;
static bool scanned_before;
static bool burial_pending;

/* A held VM can outlive its descriptors, and a scan must not call it dead. */
static DEFINE_SPINLOCK(held_lock);
static LIST_HEAD(held_vms);

struct search {
	const void *only; /* if set, the VM to look for */
	const void *skip;
	struct vpmu_hold *hold;
	unsigned int fd;
};

/* Anyone can name a file "kvm-vm", but only the kernel an anonymous inode. */
static struct kvm *kvm_of_file(struct file *file)
{
	const char *name;

	if (file_inode(file)->i_sb->s_magic != ANON_INODE_FS_MAGIC ||
	    (file->f_mode & FMODE_PATH) || !file->private_data)
		return NULL;

	name = file->f_path.dentry->d_name.name;
	if (!strcmp(name, "kvm-vm"))
		return file->private_data;
	if (str_has_prefix(name, "kvm-vcpu:"))
		return ((struct kvm_vcpu *)file->private_data)->kvm;
	return NULL;
}

/* Under the file table's lock, so the file and its VM cannot go away. */
static int try_file(const void *data, struct file *file, unsigned int fd)
{
	struct search *search = (struct search *)data;
	struct kvm *kvm = kvm_of_file(file);

	if (!kvm || kvm == search->skip ||
	    (search->only && kvm != search->only))
		return 0;
	/* Only files pin the vendor module, and the last put calls into it. */
	if (!try_module_get(file->f_op->owner))
		return 0;
	kvm_get_kvm(kvm);
	search->hold->kvm = kvm;
	search->hold->vendor = file->f_op->owner;
	search->fd = fd;
	spin_lock(&held_lock);
	list_add(&search->hold->node, &held_vms);
	spin_unlock(&held_lock);
	return 1;
}

/* Hold the first matching VM from @search->fd on. */
static bool search_task(struct task_struct *task, struct search *search)
{
	bool found;

	task_lock(task);
	found = iterate_fd(task->files, search->fd, try_file, search);
	task_unlock(task);
	return found;
}

static bool is_held(const struct vpmu_vm *vm)
{
	struct vpmu_hold *hold;
	bool held = false;

	spin_lock(&held_lock);
	list_for_each_entry(hold, &held_vms, node)
		held |= hold->kvm == vm->identity.address;
	spin_unlock(&held_lock);
	return held;
}

static void end_hold(struct vpmu_hold *hold)
{
	spin_lock(&held_lock);
	list_del(&hold->node);
	spin_unlock(&held_lock);
	module_put(hold->vendor);
}

static void put_now(struct vpmu_hold *hold)
{
	kvm_put_kvm(hold->kvm);
	end_hold(hold);
}

struct last_hold {
	struct work_struct work;
	struct vpmu_hold hold;
};

static void put_last_hold(struct work_struct *work)
{
	struct last_hold *last = container_of(work, struct last_hold, work);

	put_now(&last->hold);
	kfree(last);
}

static void put_later(struct vpmu_hold *hold)
{
	struct last_hold *last = kmalloc(sizeof(*last), GFP_KERNEL);

	if (!last) {
		put_now(hold);
		return;
	}
	spin_lock(&held_lock);
	last->hold = *hold;
	list_replace(&hold->node, &last->hold.node);
	spin_unlock(&held_lock);
	INIT_WORK(&last->work, put_last_hold);
	queue_work(vpmu_workqueue, &last->work);
}

/*
 * The last reference runs KVM's whole teardown, which waits for page faults that
 * the VMM can stall. Neither a reader nor the scan's lock should wait with it.
 */
void vpmu_release(struct vpmu_hold *hold)
{
	if (!hold->kvm)
		return;
	if (refcount_dec_not_one(&hold->kvm->users_count))
		end_hold(hold);
	else
		put_later(hold);
	hold->kvm = NULL;
}

static bool hold_through_holder(struct vpmu_vm *vm, struct vpmu_hold *hold)
{
	struct search search = { .only = vm->identity.address, .hold = hold };
	struct pid *pid = vpmu_vm_get_holder(vm, &search.fd);
	struct task_struct *task = get_pid_task(pid, PIDTYPE_PID);
	unsigned int hint = search.fd;
	bool held = false;

	if (task) {
		held = search_task(task, &search) && vpmu_vm_is(vm, hold->kvm);
		put_task_struct(task);
	}
	if (held)
		vpmu_vm_update_flags(vm, hold->kvm);
	else
		vpmu_release(hold);
	if (held && search.fd != hint)
		vpmu_vm_set_holder(vm, pid, search.fd);
	put_pid(pid);
	return held;
}

bool vpmu_hold_vm(struct vpmu_vm *vm, struct vpmu_hold *hold)
{
	hold->kvm = NULL;
	if (READ_ONCE(vm->flags) & VPMU_VM_DEAD)
		return false;
	if (hold_through_holder(vm, hold))
		return true;
	/* One scan for each of its vCPUs would be too many. */
	if (READ_ONCE(vm->flags) & (VPMU_VM_DEAD | VPMU_VM_UNREACHABLE))
		return false;
	return !vpmu_scan() && hold_through_holder(vm, hold);
}

struct kvm_vcpu *vpmu_held_vcpu(struct vpmu_hold *hold, struct vpmu_vcpu *v)
{
	struct kvm_vcpu *vcpu = NULL;

	if (v->index < atomic_read(&hold->kvm->online_vcpus))
		vcpu = kvm_get_vcpu(hold->kvm, v->index);
	return vcpu == v->address ? vcpu : NULL;
}

/* A child that inherited the descriptor is not the VMM. */
static struct task_struct *get_vmm(struct kvm *kvm, struct task_struct *holder)
{
	struct task_struct *task;

	rcu_read_lock();
	task = pid_task(find_pid_ns(kvm->userspace_pid, &init_pid_ns),
			PIDTYPE_PID);
	if (!task || READ_ONCE(task->mm) != kvm->mm)
		task = holder;
	get_task_struct(task);
	rcu_read_unlock();
	return task;
}

static void watch_vcpus(struct kvm *kvm, struct task_struct *holder)
{
	struct task_struct *vmm = get_vmm(kvm, holder);
	struct kvm_vcpu *vcpu;
	unsigned long i;

	kvm_for_each_vcpu(i, vcpu, kvm) {
		/* Otherwise we are merely ahead of the creation probe. */
		bool old = !scanned_before || READ_ONCE(vcpu->stat.exits);

		vpmu_watch_vcpu(vcpu, vmm, old ? VPMU_VM_PREEXISTING : 0,
				GFP_KERNEL | __GFP_NOWARN);
		cond_resched();
	}
	put_task_struct(vmm);
}

static bool was_visited(struct kvm *kvm)
{
	struct vpmu_vm *vm = vpmu_vm_get_live(kvm);
	bool visited = vm && vm->last_scan == nr_scans;

	if (vm)
		vpmu_vm_put(vm);
	return visited;
}

static void visit_vm(struct kvm *kvm, struct task_struct *task, unsigned int fd)
{
	struct vpmu_vm *vm;
	struct pid *pid;

	/* A process can have a million descriptors for a few VMs. */
	if (!atomic_read(&kvm->online_vcpus) || was_visited(kvm))
		return;
	watch_vcpus(kvm, task);
	vm = vpmu_vm_get_live(kvm);
	if (!vm)
		return;
	vm->last_scan = nr_scans;
	pid = get_task_pid(task, PIDTYPE_PID);
	vpmu_vm_set_holder(vm, pid, fd);
	put_pid(pid);
	vpmu_vm_update_flags(vm, kvm);
	vpmu_vm_put(vm);
}

static void scan_task(struct task_struct *task)
{
	struct vpmu_hold hold;
	struct search search = { .hold = &hold };

	while (!fatal_signal_pending(current) && search_task(task, &search)) {
		visit_vm(hold.kvm, task, search.fd++);
		search.skip = hold.kvm;
		vpmu_release(&hold);
		cond_resched();
	}
}

/* Threads can have a file table of their own, and a dead leader has none. */
static bool has_own_files(struct task_struct *task)
{
	struct files_struct *files = READ_ONCE(task->files);
	struct task_struct *leader = READ_ONCE(task->group_leader);

	return files && !(task->flags & PF_KTHREAD) &&
	       (task == leader || files != READ_ONCE(leader->files));
}

/* By number, since the task list cannot be left and entered again. */
static struct task_struct *get_task_from(pid_t *nr)
{
	struct task_struct *task = NULL;
	struct pid *pid;

	rcu_read_lock();
	while (!task && (pid = find_ge_pid(*nr, &init_pid_ns))) {
		*nr = pid_nr(pid) + 1;
		task = pid_task(pid, PIDTYPE_PID);
		if (task && has_own_files(task))
			get_task_struct(task);
		else
			task = NULL;
	}
	rcu_read_unlock();
	return task;
}

/*
 * A mapping or a descriptor in flight keeps a VM alive, out of our reach.
 * Returns true if a later scan may have to bury @vm.
 */
static bool judge_unseen(struct vpmu_vm *vm, u64 now_ns)
{
	u64 seen_ns = READ_ONCE(vm->seen_ns);
	bool gone = vpmu_disarmed_since(seen_ns);
	bool orphaned;

	rcu_read_lock();
	orphaned = !pid_task(vm->vmm, PIDTYPE_TGID);
	rcu_read_unlock();

	if (orphaned) {
		if (vm->orphaned_ns <= seen_ns)
			vm->orphaned_ns = now_ns;
		gone |= now_ns - vm->orphaned_ns >= ORPHAN_GRACE_NS;
	}
	if (gone && !is_held(vm)) {
		vpmu_vm_bury(vm);
		return false;
	}
	vpmu_vm_set_unreachable(vm);
	return gone || orphaned;
}

bool vpmu_burial_is_pending(void)
{
	return READ_ONCE(burial_pending);
}

int vpmu_scan(void)
{
	struct task_struct *task;
	bool pending = false;
	struct vpmu_vm *vm;
	pid_t nr = 1;
	u64 start;

	if (mutex_lock_killable(&scan_lock))
		return -EINTR;
	nr_scans++;
	vpmu_probes_disarmed();
	start = ktime_get_ns();
	while ((task = get_task_from(&nr))) {
		scan_task(task);
		put_task_struct(task);
		cond_resched();
	}
	if (fatal_signal_pending(current)) {
		mutex_unlock(&scan_lock);
		return -EINTR;
	}

	vpmu_for_each_vm(vm) {
		if (!READ_ONCE(vm->died_ns) && READ_ONCE(vm->seen_ns) < start)
			pending |= judge_unseen(vm, ktime_get_ns());
	}
	WRITE_ONCE(burial_pending, pending);
	scanned_before = true;
	mutex_unlock(&scan_lock);
	return 0;
}
EXPORT_SYMBOL_GPL(vpmu_scan);
