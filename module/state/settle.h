/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Bringing a vCPU's history up to date. These follow KVM's pointers to backing
 * events, so they are for the thread that holds the vCPU's mutex, at a place
 * where KVM is not changing its PMU, with preemption disabled.
 */
#ifndef VPMU_SETTLE_H
#define VPMU_SETTLE_H

#include "record/steady.h"
#include "vm/vm.h"

/* Whether the hooks that the history needs are all attached. */
extern bool vpmu_keeps_history;

/* @ids is a mask of counters, and @how of enum vpmu_look_flags. */
void vpmu_settle(struct vpmu_vcpu *v, struct kvm_vcpu *vcpu, unsigned long ids,
		 unsigned int how);
void vpmu_settle_all(struct vpmu_vcpu *v, struct kvm_vcpu *vcpu);
/* For the vCPU that vpmu_interrupted_guest() gives. */
void vpmu_settle_in_interrupt(struct vpmu_vcpu *v, struct kvm_vcpu *vcpu);
/* Before a change that makes other events of the same selects. */
void vpmu_settle_unsteady(struct vpmu_vcpu *v, struct kvm_vcpu *vcpu);
void vpmu_note_gain(struct vpmu_vcpu *v, unsigned int id,
		    enum vpmu_cause cause);
/* Before a reset of the vCPU. */
void vpmu_settle_and_forget(struct vpmu_vcpu *v, struct kvm_vcpu *vcpu);

/* For a caller that takes its own look. */
void vpmu_settle_look(struct vpmu_vcpu *v, struct kvm_vcpu *vcpu,
		      unsigned int id, const struct vpmu_look *look,
		      unsigned int how);
void __vpmu_guest_has_read(struct vpmu_vcpu *v, struct kvm_vcpu *vcpu,
			   unsigned int id);

static __always_inline void
vpmu_guest_has_read(struct vpmu_vcpu *v, struct kvm_vcpu *vcpu, unsigned int id)
{
	if (!vpmu_shadow(&v->rec.account, id)->steady)
		__vpmu_guest_has_read(v, vcpu, id);
}

/* For readers. Sleeps, and returns what needs kfree(), or an ERR_PTR(). */
struct vpmu_history_copy *vpmu_read_history(struct vpmu_vcpu *v);

#endif /* VPMU_SETTLE_H */
