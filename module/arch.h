/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All that the shared code asks of an architecture. The caller keeps @kvm or
 * @vcpu alive. Unless stated, no function sleeps, takes a lock of KVM's, or
 * needs the vCPU to stand still.
 */
#ifndef VPMU_ARCH_H
#define VPMU_ARCH_H

#include <linux/vpmu.h>

/*
 * Includes the architecture's compat.h, and defines the VPMU_MAX_ sizes, struct
 * vpmu_arch_vcpu, and these:
 *
 * vpmu_counter_index()		and its inverse, vpmu_counter_id()
 * vpmu_outcome_slot()		where a register's totals count an outcome, or -1
 * vpmu_arch_pmu_is_here()	whether this CPU can count for the vCPU
 * vpmu_arch_put()		tells the account what it has yet to hear of the guest
 * vpmu_arch_event_created()	told of each backing event, before KVM stores it
 * VPMU_KVM_FIXES		the VPMU_STATUS_FIXED_ flags of this kernel
 * VPMU_CAN_BE_IMPAIRED		whether an event on the hardware can still lose time
 * VPMU_CAN_BE_RESIZED		whether the guest chooses where a counter overflows
 */
#include "arch_types.h"

struct vpmu_snapshot {
	struct vpmu_pmu pmu;
	unsigned int nr_counters;
	struct vpmu_counter counters[VPMU_MAX_COUNTERS];
};

/* An event filter in KVM's own form, which is quick to copy. */
struct vpmu_filter_copy {
	struct vpmu_filter filter;
	unsigned int size; /* in elements of the architecture's choice */
	bool masked;
	unsigned long words[VPMU_FILTER_WORDS];
};

struct vpmu_reg_range;
struct vpmu_read_ctx;
struct vpmu_look;
struct vpmu_vcpu_totals;

void vpmu_arch_init(void);
enum vpmu_vendor vpmu_arch_vendor(void);
/* VPMU_STATUS_KVM_PMU_ON, _OFF or 0, for a host that has a PMU. */
u32 vpmu_arch_kvm_pmu_flag(void);
/* Ends in an empty entry. */
const struct vpmu_reg_range *vpmu_arch_regs(void);

/* Sleeps. Returns whether the history has the hooks that it needs. */
bool vpmu_arch_attach_optional(void);

u32 vpmu_arch_vm_flags(struct kvm *kvm);
/* For a VM with a filter. Leaves @copy alone if that cannot be read. */
void vpmu_arch_copy_filter(struct kvm *kvm, struct vpmu_filter_copy *copy);
/* Decode the entry at *@position, which starts at 0, and advance. */
bool vpmu_arch_next_filter_entry(const struct vpmu_filter_copy *copy,
				 unsigned int *position,
				 struct vpmu_filter_entry *entry);

/* The ids of the vCPU's counters, as a mask. */
u64 vpmu_arch_counters(struct kvm_vcpu *vcpu);
/* The id of the counter whose backing event has this context, or -1. */
int vpmu_arch_counter_of(struct kvm_vcpu *vcpu, const void *context);
/* Both fill in a zeroed result. The second needs rcu_read_lock(). */
void vpmu_arch_read_pmu(struct kvm_vcpu *vcpu, struct vpmu_read_ctx *ctx,
			struct vpmu_pmu *pmu);
void vpmu_arch_read_counter(struct kvm_vcpu *vcpu, unsigned int id,
			    struct vpmu_read_ctx *ctx,
			    struct vpmu_counter *counter);

/* Under the conditions of state/settle.h. */
void vpmu_arch_look(struct kvm_vcpu *vcpu, struct vpmu_vcpu_totals *totals,
		    unsigned int id, struct vpmu_look *look);

#endif /* VPMU_ARCH_H */
