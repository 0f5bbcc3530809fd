/* SPDX-License-Identifier: GPL-2.0 */
#ifndef VPMU_X86_ARCH_TYPES_H
#define VPMU_X86_ARCH_TYPES_H

#include <linux/vpmu.h>

#include "compat.h"

#define VPMU_MAX_GENERAL ARRAY_SIZE(((struct kvm_pmu *)NULL)->gp_counters)
#define VPMU_MAX_FIXED ARRAY_SIZE(((struct kvm_pmu *)NULL)->fixed_counters)
#define VPMU_MAX_COUNTERS (VPMU_MAX_GENERAL + VPMU_MAX_FIXED)
#define VPMU_MAX_REGS 64
#define VPMU_MAX_REFUSALS 32
#define VPMU_MAX_UNSET VPMU_MAX_GENERAL
/* A longer filter than KVM allows today is reported as unreadable. */
#define VPMU_FILTER_WORDS 300

#define VPMU_FIRST_FIXED VPMU_COUNTER_ID_X86_FIXED(0)
#define VPMU_COUNTER_IDS                                         \
	((BIT(VPMU_MAX_GENERAL) - 1) | (BIT(VPMU_MAX_FIXED) - 1) \
					       << VPMU_FIRST_FIXED)

/* Guarded by the vCPU's mutex. */
struct vpmu_arch_vcpu {
	u32 features; /* of its CPUID, once the guest has run; else 0 */
	/* These two are masks of slots, for registers that need no more checks. */
	u64 plain_reads, plain_writes;
	/* These three are masks of counter ids. */
	unsigned long set_up; /* somebody has written a register of it */
	unsigned long idle; /* its select is off, so it needs no look */
	unsigned long lagging; /* it has been idle during this KVM_RUN */
	/* The last RDPMC named no counter, and has not been seen to fault. */
	bool rdpmc_doubtful;
	u32 rdpmc_index;
	u64 rdpmc_exits;
};

static inline unsigned int vpmu_counter_index(unsigned int id)
{
	return id < VPMU_FIRST_FIXED ? id :
				       id - VPMU_FIRST_FIXED + VPMU_MAX_GENERAL;
}

static inline unsigned int vpmu_counter_id(unsigned int index)
{
	return index < VPMU_MAX_GENERAL ?
		       index :
		       index - VPMU_MAX_GENERAL + VPMU_FIRST_FIXED;
}

#define VPMU_MAX_OUTCOMES (3 * VPMU_NR_OUTCOMES - 1)

/* The outcome of a read, which comes last, is never unknown. */
static inline int vpmu_outcome_slot(unsigned int access,
				    enum vpmu_outcome outcome)
{
	int slot = access * VPMU_NR_OUTCOMES + outcome;

	return slot < VPMU_MAX_OUTCOMES ? slot : -1;
}

/* KVM has no vPMU on mixed cores. */
#define VPMU_CAN_BE_IMPAIRED false
#define VPMU_CAN_BE_RESIZED false
#define vpmu_arch_pmu_is_here(vcpu) true
#define vpmu_arch_event_created(v, vcpu, id, event) ((void)0)

struct vpmu_vcpu;
void vpmu_arch_put(struct vpmu_vcpu *v, struct kvm_vcpu *vcpu);

#endif /* VPMU_X86_ARCH_TYPES_H */
