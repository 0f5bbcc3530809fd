// SPDX-License-Identifier: GPL-2.0
/* Creating, finding and freeing the records of VMs and vCPUs. */
#include <linux/hashtable.h>
#include <linux/memcontrol.h>
#include <linux/sched/mm.h>
#include <linux/user_namespace.h>

#include "vm/vm.h"

/* Of those that have run, and as many of those that have not. */
#define DEAD_VMS_PER_USER 8
#define DEAD_VMS_KEPT 32
#define CMDLINE_TRIES 16

/* Protects the variables below. Probes take it, but never in an interrupt. */
static DEFINE_SPINLOCK(vm_lock);
static LIST_HEAD(vms);
static DEFINE_HASHTABLE(vms_by_address, 8);
struct hlist_head vpmu_vcpus_by_address[1 << VPMU_HASH_BITS];
/* By has_run, and in the order of their deaths. */
static struct list_head dead_vms[2] = { LIST_HEAD_INIT(dead_vms[0]),
					LIST_HEAD_INIT(dead_vms[1]) };

struct preempt_ops *vpmu_kvm_preempt_ops;
struct workqueue_struct *vpmu_workqueue;
atomic64_t vpmu_generation, vpmu_missed_vcpus, vpmu_last_vm_id;

static struct kmem_cache *vcpu_cache;

static void announce_change(void)
{
	atomic64_inc(&vpmu_generation);
	vpmu_notify_now();
}

static void free_vcpu(struct vpmu_vcpu *v)
{
	put_pid(v->thread);
	vpmu_recorder_free(&v->rec);
	kmem_cache_free(vcpu_cache, v);
}

static struct vpmu_vcpu *alloc_vcpu(struct kvm_vcpu *vcpu)
{
	struct vpmu_vcpu *v = kmem_cache_zalloc(vcpu_cache, GFP_RECORD);

	if (!v)
		return NULL;
	v->address = vcpu;
	v->index = vcpu->vcpu_idx;
	v->rec.vcpu_id = vcpu->vcpu_id;
	raw_spin_lock_init(&v->lock);
	if (!vpmu_recorder_alloc(&v->rec, GFP_RECORD))
		return v;
	free_vcpu(v);
	return NULL;
}

static void free_vm(struct work_struct *work)
{
	struct vpmu_vm *vm =
		container_of(to_rcu_work(work), struct vpmu_vm, free_work);
	struct vpmu_vcpu *v, *next;

	list_for_each_entry_safe(v, next, &vm->vcpus, node) {
		free_vcpu(v);
		cond_resched();
	}
	if (refcount_dec_and_test(&vm->vmm->refs)) {
		put_pid(vm->vmm->pid);
		kfree(vm->vmm);
	}
	xa_destroy(&vm->vcpus_by_id);
	put_pid(vm->fd_thread);
	kfree(vm->cmdline);
	kfree(vm);
}

/* A probe of another VM may be walking a hash chain through our vCPUs. */
void vpmu_vm_put(struct vpmu_vm *vm)
{
	if (refcount_dec_and_test(&vm->refs))
		queue_rcu_work(vpmu_workqueue, &vm->free_work);
}

/* Under rcu_read_lock(). Subordinate uids count as the user who has them. */
static uid_t user_behind(struct task_struct *task)
{
	const struct cred *cred = __task_cred(task);
	struct user_namespace *ns;
	kuid_t uid = cred->uid;

	for (ns = cred->user_ns; ns->parent; ns = ns->parent) {
		if (!uid_eq(ns->owner, GLOBAL_ROOT_UID))
			uid = ns->owner;
	}
	return __kuid_val(uid);
}

static struct vpmu_vmm *get_vmm(struct pid *pid, struct task_struct *task)
{
	struct vpmu_vmm *vmm;
	struct vpmu_vm *vm;

	list_for_each_entry(vm, &vms, node) {
		if (vm->vmm->pid == pid) {
			refcount_inc(&vm->vmm->refs);
			return vm->vmm;
		}
	}
	vmm = kzalloc(sizeof(*vmm), GFP_RECORD);
	if (vmm) {
		refcount_set(&vmm->refs, 1);
		vmm->pid = get_pid(pid);
		vmm->uid = user_behind(task);
	}
	return vmm;
}

/* Under vm_lock and rcu_read_lock(). The list holds the first reference. */
static struct vpmu_vm *add_vm(struct kvm *kvm, struct task_struct *vmm,
			      bool old)
{
	struct vpmu_vm *vm = kzalloc(sizeof(*vm), GFP_RECORD);
	struct pid *pid = READ_ONCE(vmm->signal->pids[PIDTYPE_TGID]);
	struct task_struct *leader = pid_task(pid, PIDTYPE_TGID);

	if (vm)
		vm->vmm = get_vmm(pid, vmm);
	if (!vm || !vm->vmm) {
		kfree(vm);
		return NULL;
	}
	if (leader)
		strscpy_pad(vm->comm, leader->comm, sizeof(vm->comm));
	vm->id = atomic64_inc_return(&vpmu_last_vm_id);
	vm->address = kvm;
	vm->kvm_flags = vpmu_arch_vm_flags(kvm);
	vm->mediated = vpmu_kvm_is_mediated(kvm);
	vm->preexisting = old;
	vm->watched_ns = ktime_get_ns();
	atomic_set(&vm->cmdline_tries, CMDLINE_TRIES);
	refcount_set(&vm->refs, 1);
	INIT_LIST_HEAD(&vm->vcpus);
	xa_init_flags(&vm->vcpus_by_id, XA_FLAGS_ACCOUNT);
	INIT_RCU_WORK(&vm->free_work, free_vm);
	list_add_tail(&vm->node, &vms);
	hash_add(vms_by_address, &vm->by_address, (unsigned long)kvm);
	return vm;
}

static struct vpmu_vm *find_vm(struct kvm *kvm)
{
	struct vpmu_vm *vm;

	hash_for_each_possible(vms_by_address, vm, by_address,
			       (unsigned long)kvm) {
		if (vm->address == kvm)
			break;
	}
	return vm;
}

/* A record is dropped only after its VM has died, so this needs no reference. */
struct vpmu_vm *vpmu_vm_of(struct kvm *kvm)
{
	struct vpmu_vm *vm;

	spin_lock(&vm_lock);
	vm = find_vm(kvm);
	spin_unlock(&vm_lock);
	return vm;
}

static int link_vcpu(struct vpmu_vcpu *v, struct kvm *kvm,
		     struct task_struct *vmm, bool old)
{
	struct vpmu_vm *vm = find_vm(kvm) ?: add_vm(kvm, vmm, old);
	int ret;

	if (!vm)
		return -ENOMEM;
	v->vm = vm;
	v->rec.vm_id = vm->id;
	v->watched_ns = ktime_get_ns();
	/* This gives -EBUSY if a scan and the creation hook have raced. */
	ret = xa_insert(&vm->vcpus_by_id, v->rec.vcpu_id, v, GFP_RECORD);
	if (ret)
		return ret;
	WRITE_ONCE(vm->nr_vcpus, vm->nr_vcpus + 1);
	list_add_tail_rcu(&v->node, &vm->vcpus);
	hlist_add_head_rcu(
		&v->by_address,
		&vpmu_vcpus_by_address[hash_ptr(v->address, VPMU_HASH_BITS)]);
	return 0;
}

/*
 * Start a record for @vcpu, and one for its VM if there is none; @old says that
 * the guest may have run before. The cgroup that pays for KVM's own structures
 * pays for these too, whoever the caller is.
 */
int vpmu_vcpu_add(struct kvm_vcpu *vcpu, struct task_struct *vmm, bool old)
{
	struct mem_cgroup *memcg = get_mem_cgroup_from_mm(vcpu->kvm->mm);
	struct mem_cgroup *previous = set_active_memcg(memcg);
	struct vpmu_vcpu *v = alloc_vcpu(vcpu);
	int ret = -ENOMEM;

	WRITE_ONCE(vpmu_kvm_preempt_ops, vcpu->preempt_notifier.ops);
	if (v) {
		rcu_read_lock();
		spin_lock(&vm_lock);
		ret = link_vcpu(v, vcpu->kvm, vmm, old);
		spin_unlock(&vm_lock);
		rcu_read_unlock();
	}
	set_active_memcg(previous);
	mem_cgroup_put(memcg);

	if (!ret)
		announce_change();
	else if (v)
		free_vcpu(v);
	if (ret != -ENOMEM)
		return 0;
	atomic64_inc(&vpmu_missed_vcpus);
	return ret;
}

static unsigned int nr_of_user(struct list_head *dead, uid_t uid)
{
	unsigned int count = 0;
	struct vpmu_vm *vm;

	list_for_each_entry(vm, dead, dead_node)
		count += vm->vmm->uid == uid;
	return count;
}

/*
 * The dead VM that is one too many, or NULL. It is the oldest of the user who has
 * the most, so that nobody can push out another's by running VMs.
 */
static struct vpmu_vm *unlink_surplus(struct list_head *dead)
{
	unsigned int count, most = 0, total = 0;
	struct vpmu_vm *vm, *surplus = NULL;

	list_for_each_entry(vm, dead, dead_node) {
		count = nr_of_user(dead, vm->vmm->uid);
		if (count > most) {
			most = count;
			surplus = vm;
		}
		total++;
	}
	if (most <= DEAD_VMS_PER_USER && total <= DEAD_VMS_KEPT)
		return NULL;
	list_del(&surplus->dead_node);
	list_del_init(&surplus->node);
	return surplus;
}

/*
 * Called before KVM frees the VM, so no later VM or vCPU can be taken for this
 * one by its address. @vm may be gone on return.
 */
void vpmu_vm_set_dead(struct vpmu_vm *vm)
{
	struct vpmu_vm *surplus;
	struct vpmu_vcpu *v;

	spin_lock(&vm_lock);
	WRITE_ONCE(vm->died_ns, ktime_get_ns());
	hash_del(&vm->by_address);
	list_for_each_entry(v, &vm->vcpus, node)
		hlist_del_rcu(&v->by_address);
	list_add_tail(&vm->dead_node, &dead_vms[vm->has_run]);
	surplus = unlink_surplus(&dead_vms[vm->has_run]);
	spin_unlock(&vm_lock);

	if (surplus)
		vpmu_vm_put(surplus);
	announce_change();
}

void vpmu_vm_set_fd(struct vpmu_vm *vm, struct task_struct *task,
		    unsigned int fd)
{
	struct pid *thread = get_task_pid(task, PIDTYPE_PID);

	spin_lock(&vm_lock);
	swap(vm->fd_thread, thread);
	vm->fd = fd;
	spin_unlock(&vm_lock);
	put_pid(thread);
}

/* Returns a reference to the thread that had *@fd, or NULL. */
struct task_struct *vpmu_vm_get_fd(struct vpmu_vm *vm, unsigned int *fd)
{
	struct task_struct *task;

	spin_lock(&vm_lock);
	task = get_pid_task(vm->fd_thread, PIDTYPE_PID);
	*fd = vm->fd;
	spin_unlock(&vm_lock);
	return task;
}

/* The first VM after @position whose id is from @first to @last. */
static struct vpmu_vm *get_after(struct list_head *position, u64 first,
				 u64 last)
{
	struct vpmu_vm *vm = list_entry(position, struct vpmu_vm, node);

	list_for_each_entry_continue(vm, &vms, node) {
		if (vm->id >= first && vm->id <= last) {
			refcount_inc(&vm->refs);
			return vm;
		}
	}
	return NULL;
}

/* Trade a reference to @vm for one to the next VM; NULL starts. */
struct vpmu_vm *vpmu_vm_next(struct vpmu_vm *vm)
{
	struct vpmu_vm *next;

	spin_lock(&vm_lock);
	next = get_after(vm && !list_empty(&vm->node) ? &vm->node : &vms,
			 vm ? vm->id + 1 : 0, U64_MAX);
	spin_unlock(&vm_lock);
	if (vm)
		vpmu_vm_put(vm);
	return next;
}

struct vpmu_vm *vpmu_vm_get(u64 id)
{
	struct vpmu_vm *vm;

	spin_lock(&vm_lock);
	vm = get_after(&vms, id, id);
	spin_unlock(&vm_lock);
	return vm;
}

int vpmu_registry_init(void)
{
	/* No earlier load can have seen a VM every microsecond. */
	atomic64_set(&vpmu_last_vm_id, ktime_to_us(ktime_get()));

	vcpu_cache = kmem_cache_create(
		"vpmu_vcpu", sizeof(struct vpmu_vcpu) + vpmu_log_table_size(),
		0, SLAB_HWCACHE_ALIGN | SLAB_ACCOUNT, NULL);
	vpmu_chunk_cache = kmem_cache_create("vpmu_chunk", VPMU_CHUNK_SIZE, 0,
					     SLAB_HWCACHE_ALIGN | SLAB_ACCOUNT,
					     NULL);
	if (vcpu_cache && vpmu_chunk_cache)
		vpmu_workqueue = alloc_workqueue("vpmu", WQ_UNBOUND, 0);
	if (vpmu_workqueue)
		return 0;
	kmem_cache_destroy(vpmu_chunk_cache);
	kmem_cache_destroy(vcpu_cache);
	return -ENOMEM;
}

/* Probes and readers are gone. */
void vpmu_registry_exit(void)
{
	struct vpmu_vm *vm, *next;

	list_for_each_entry_safe(vm, next, &vms, node)
		vpmu_vm_put(vm);
	/* Afterwards every free_work is queued, and destroying drains them. */
	rcu_barrier();
	destroy_workqueue(vpmu_workqueue);
	kmem_cache_destroy(vpmu_chunk_cache);
	kmem_cache_destroy(vcpu_cache);
}
