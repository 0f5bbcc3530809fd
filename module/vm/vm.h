/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Our records of VMs and vCPUs. They hold no reference to KVM's objects, and
 * keep their addresses only to compare them. A probe gets a live object from
 * KVM and looks up its record; a reader gets one from vpmu_vm_lock().
 */
#ifndef VPMU_VM_H
#define VPMU_VM_H

#include <linux/hash.h>
#include <linux/rculist.h>

#include "arch.h"
#include "record/recorder.h"

/* A process that has created VMs. Its VMs hold the references. */
struct vpmu_vmm {
	refcount_t refs;
	struct pid *pid; /* NULL if it was reaped as we found it */
	atomic_t nr_calls[2]; /* by enum vpmu_caller */
	uid_t uid;
	/* These belong to the search work in fd.c. */
	unsigned long last_search;
	u64 rest_until_ns;
};

/* It outlives the VM. Unless noted, vm_lock protects what changes. */
struct vpmu_vm {
	u64 id;
	const void *address;
	struct hlist_node by_address; /* while the VM lives */
	struct list_head node; /* by rising id; empty once the VM is forgotten */
	struct list_head dead_node; /* from its death until then */
	refcount_t refs;
	struct list_head vcpus; /* only grows, and is read without the lock */
	struct xarray vcpus_by_id;
	u32 nr_vcpus;
	u32 kvm_flags; /* vpmu_arch_vm_flags(), when a reader last saw them */
	bool preexisting;
	bool mediated;
	bool offcore_served;
	u64 watched_ns;
	u64 died_ns;
	struct vpmu_vmm *vmm;
	char comm[TASK_COMM_LEN];
	bool has_run; /* set at its death */
	atomic_t cmdline_tries; /* that are left */
	struct vpmu_cmdline *cmdline; /* set once, without the lock */
	/* Where an fd of the VM was last seen. */
	struct pid *fd_thread;
	unsigned int fd;
	u64 lost_ns; /* when that fd was found gone, or 0; needs no lock */
	struct {
		struct list_head node;
		struct dentry *dir;
		unsigned int nr_vcpus;
	} debugfs; /* belongs to the work item in debugfs.c */
	struct rcu_work free_work;
};

/* It lives as long as the record of its VM. */
struct vpmu_vcpu {
	struct hlist_node by_address; /* while the VM lives */
	const void *address;
	struct vpmu_vm *vm;
	int index; /* in kvm->vcpu_array */
	bool creation_seen; /* only the hook on its creation uses this */
	struct list_head node;
	u64 watched_ns;
	struct vpmu_arch_vcpu arch;

	/* Protects the four fields below. It is never taken in an interrupt. */
	raw_spinlock_t lock;
	struct pid *thread;
	bool snapshot_wanted; /* at the next entry to the guest */
	bool last_is_exact;
	struct vpmu_snapshot last;

	struct vpmu_recorder rec; /* ends in a flexible array */
};

/*
 * Probes cannot sleep. Unlike GFP_NOWAIT, GFP_ATOMIC is still charged when page
 * cache has filled the cgroup to its limit, which is a container's usual state.
 */
#define GFP_RECORD (GFP_ATOMIC | __GFP_ACCOUNT | __GFP_NOWARN)

#define VPMU_HASH_BITS 11

extern struct hlist_head vpmu_vcpus_by_address[1 << VPMU_HASH_BITS];
extern struct preempt_ops *vpmu_kvm_preempt_ops;
extern struct workqueue_struct *vpmu_workqueue;

/*
 * The record of a live vCPU, or NULL. Any context. It is valid while preemption
 * stays disabled, or until rcu_read_unlock().
 */
static __always_inline struct vpmu_vcpu *vpmu_vcpu_of(const void *vcpu)
{
	struct hlist_head *head;
	struct vpmu_vcpu *v;

	head = &vpmu_vcpus_by_address[hash_ptr(vcpu, VPMU_HASH_BITS)];
	hlist_for_each_entry_rcu(v, head, by_address, !preemptible()) {
		if (v->address == vcpu)
			return v;
	}
	return NULL;
}

/* The reverse. The caller keeps @kvm, which is the VM of @v, alive. */
static inline struct kvm_vcpu *vpmu_kvm_vcpu(struct kvm *kvm,
					     struct vpmu_vcpu *v)
{
	struct kvm_vcpu *vcpu = xa_load(&kvm->vcpu_array, v->index);

	return vcpu == v->address ? vcpu : NULL;
}

/* kvm_get_running_vcpu() is not exported everywhere. Not for NMI context. */
static __always_inline struct kvm_vcpu *vpmu_loaded_vcpu(void)
{
	struct preempt_notifier *notifier;

	hlist_for_each_entry(notifier, &current->preempt_notifiers, link) {
		if (notifier->ops == READ_ONCE(vpmu_kvm_preempt_ops))
			return container_of(notifier, struct kvm_vcpu,
					    preempt_notifier);
	}
	return NULL;
}

/*
 * In an interrupt, the vCPU that it has found just after an exit, or NULL. KVM
 * sets PF_VCPU with interrupts off before it enters the guest, and enables them
 * briefly after the exit before it clears the flag. So no exit handler has run.
 */
static inline struct kvm_vcpu *vpmu_interrupted_guest(void)
{
	return current->flags & PF_VCPU ? vpmu_loaded_vcpu() : NULL;
}

/* The caller keeps KVM's object alive, in process context. None sleeps. */
int vpmu_vcpu_add(struct kvm_vcpu *vcpu, struct task_struct *vmm, bool old);
struct vpmu_vm *vpmu_vm_of(struct kvm *kvm);
/* On a thread that has the VMM's address space. */
void vpmu_vm_keep_cmdline(struct vpmu_vm *vm);
void vpmu_vm_set_dead(struct vpmu_vm *vm);

void vpmu_vm_set_fd(struct vpmu_vm *vm, struct task_struct *task,
		    unsigned int fd);
struct task_struct *vpmu_vm_get_fd(struct vpmu_vm *vm, unsigned int *fd);

struct vpmu_vm *vpmu_vm_get(u64 id);
struct vpmu_vm *vpmu_vm_next(struct vpmu_vm *vm);
void vpmu_vm_put(struct vpmu_vm *vm);

/* The body may sleep. It holds a reference, to be put if it leaves early. */
#define vpmu_for_each_vm(vm) \
	for (vm = vpmu_vm_next(NULL); vm; vm = vpmu_vm_next(vm))

/* The list never shrinks, so a reference to the VM is protection enough. */
#define vpmu_for_each_vcpu(v, vm) \
	list_for_each_entry_lockless(v, &(vm)->vcpus, node)

extern atomic64_t vpmu_generation, vpmu_missed_vcpus, vpmu_last_vm_id;

int vpmu_registry_init(void);
void vpmu_registry_exit(void);

#endif /* VPMU_VM_H */
