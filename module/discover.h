/* SPDX-License-Identifier: GPL-2.0 */
#ifndef VPMU_DISCOVER_H
#define VPMU_DISCOVER_H

#include <linux/types.h>

struct kvm;
struct kvm_vcpu;
struct vpmu_vcpu;
struct vpmu_vm;

/*
 * A reference to a VM, for one request. It delays the VM's destruction, so do
 * not touch user memory, which can stall, while holding it.
 */
struct vpmu_hold {
	struct kvm *kvm;
	struct module *vendor;
	struct list_head node;
};

/* These sleep. Releasing after a failure to hold is harmless. */
bool vpmu_hold_vm(struct vpmu_vm *vm, struct vpmu_hold *hold);
void vpmu_release(struct vpmu_hold *hold);
struct kvm_vcpu *vpmu_held_vcpu(struct vpmu_hold *hold, struct vpmu_vcpu *v);

/* Bring the registry into line with the descriptors that processes have. */
int vpmu_scan(void); /* fails only on a fatal signal */
/* Whether the last scan left a VM for the next one to bury. */
bool vpmu_burial_is_pending(void);

#endif /* VPMU_DISCOVER_H */
