/* SPDX-License-Identifier: GPL-2.0 */
#ifndef VPMU_REGISTRY_H
#define VPMU_REGISTRY_H

#include <linux/hash.h>
#include <linux/rculist.h>
#include <linux/refcount.h>
#include <linux/vpmu.h>
#include <linux/workqueue.h>

#include "log.h"
#include "snapshot.h"
#include "totals.h"

/*
 * What tells one struct kvm from every other, past or future. Probes can miss
 * the end of a VM, so the address is only ever compared.
 */
struct vpmu_identity {
	const void *address;
	unsigned long inode;
	pid_t creator;
};

/*
 * Our record of a VM. It outlives the VM, and holds no reference to it. Fields
 * that change do so under the registry's lock.
 */
struct vpmu_vm {
	u64 id;
	struct vpmu_identity identity;
	refcount_t refs;
	struct list_head node; /* in the registry, by rising id */
	struct list_head vcpus; /* RCU; only grows */
	u32 nr_vcpus;
	u32 flags;
	u64 watched_ns;
	u64 died_ns;
	u64 seen_ns; /* when a descriptor for it was last known to exist */
	u64 last_scan; /* guarded by the scan's own lock */
	u64 orphaned_ns; /* likewise; when first seen without VMM or descriptor */
	bool mediated;
	/* If the guest relies on one; pinned while the VM lives. */
	struct module *emulator;
	struct pid *vmm;
	char comm[TASK_COMM_LEN];
	struct pid *holder; /* a thread that had a descriptor for it */
	unsigned int holder_fd;
	struct rcu_work free_work;
};

/* Our record of a vCPU. It lives as long as that of its VM. */
struct vpmu_vcpu {
	struct hlist_node by_address;
	const void *address;
	struct vpmu_vm *vm;
	u32 id;
	int index; /* in kvm->vcpu_array */
	struct hlist_node by_id;
	struct list_head node;
	u64 watched_ns;
	struct vpmu_arch_vcpu arch;
	struct vpmu_history history;
	struct vpmu_snapshot_state snapshots;
	struct vpmu_log log; /* ends in a flexible array */
};

/* kvm->debugfs_dentry is set before the VM has a descriptor, and is stable. */
static __always_inline struct vpmu_identity vpmu_identify(struct kvm *kvm)
{
	struct dentry *dir = kvm->debugfs_dentry;

	return (struct vpmu_identity){
		.address = kvm,
		.inode = IS_ERR_OR_NULL(dir) ? 0 : d_inode(dir)->i_ino,
		.creator = kvm->userspace_pid,
	};
}

static __always_inline bool vpmu_vm_is(const struct vpmu_vm *vm,
				       struct kvm *kvm)
{
	struct vpmu_identity other = vpmu_identify(kvm);

	return vm->identity.address == other.address &&
	       vm->identity.inode == other.inode &&
	       vm->identity.creator == other.creator;
}

#define VPMU_HASH_BITS 11

extern struct hlist_head vpmu_vcpus_by_address[1 << VPMU_HASH_BITS];
extern struct preempt_ops *vpmu_kvm_preempt_ops;
extern struct workqueue_struct *vpmu_workqueue;

/*
 * vpmu_vcpu_of() without its check, for overflows and their interrupts. Those
 * can come after KVM has freed a part of the VM's identity.
 */
static __always_inline struct vpmu_vcpu *vpmu_vcpu_at(const void *address)
{
	struct hlist_head *head;
	struct vpmu_vcpu *v;

	head = &vpmu_vcpus_by_address[hash_ptr(address, VPMU_HASH_BITS)];
	hlist_for_each_entry_rcu(v, head, by_address, !preemptible()) {
		if (v->address == address)
			return v;
	}
	return NULL;
}

/*
 * For probes: the record of a live vCPU, valid until preemption is enabled. A
 * new vCPU can have the address of one whose end was missed.
 */
static __always_inline struct vpmu_vcpu *vpmu_vcpu_of(struct kvm_vcpu *vcpu)
{
	struct vpmu_vcpu *v = vpmu_vcpu_at(vcpu);

	/* Teardown frees the VM's folder, and then may still write registers. */
	if (unlikely(!v || !refcount_read(&vcpu->kvm->users_count)))
		return NULL;
	return likely(vpmu_vm_is(v->vm, vcpu->kvm)) ? v : NULL;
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

/* The caller keeps KVM's object alive. None of these sleeps, but for @gfp. */
int vpmu_watch_vcpu(struct kvm_vcpu *vcpu, struct task_struct *vmm, u32 flags,
		    gfp_t gfp);
struct vpmu_vm *vpmu_vm_get_live(struct kvm *kvm);
void vpmu_vm_update_flags(struct vpmu_vm *vm, struct kvm *kvm);

void vpmu_vm_set_holder(struct vpmu_vm *vm, struct pid *pid, unsigned int fd);
struct pid *vpmu_vm_get_holder(struct vpmu_vm *vm, unsigned int *fd);
void vpmu_vm_set_unreachable(struct vpmu_vm *vm);
void vpmu_vm_bury(struct vpmu_vm *vm);
bool vpmu_vm_fits(struct vpmu_vm *vm, unsigned int max_vcpus);
bool vpmu_vm_rely_on(struct vpmu_vm *vm, struct module *emulator,
		     unsigned int max_vcpus);

struct vpmu_vm *vpmu_vm_get(u64 id);
struct vpmu_vm *vpmu_vm_get_at(const void *address);
struct vpmu_vm *vpmu_vm_advance(struct vpmu_vm *vm);
void vpmu_vm_put(struct vpmu_vm *vm);
void vpmu_vm_describe(struct vpmu_vm *vm, struct vpmu_vm_info *info);
struct vpmu_vcpu *vpmu_vm_find_vcpu(struct vpmu_vm *vm, u32 id);

/* The body may sleep. It holds a reference, to be put if it leaves early. */
#define vpmu_for_each_vm(vm) \
	for (vm = vpmu_vm_advance(NULL); vm; vm = vpmu_vm_advance(vm))

/* The list never shrinks, so a reference to the VM is protection enough. */
#define vpmu_for_each_vcpu(v, vm) \
	list_for_each_entry_lockless(v, &(vm)->vcpus, node)

u64 vpmu_registry_generation(void);
u64 vpmu_registry_missed_vcpus(void);
int vpmu_registry_init(void (*changed)(void));
void vpmu_registry_exit(void);

#endif /* VPMU_REGISTRY_H */
