/* SPDX-License-Identifier: GPL-2.0 */
#ifndef VPMU_ARM64_ARCH_TYPES_H
#define VPMU_ARM64_ARCH_TYPES_H

#include <linux/vpmu.h>

#include "compat.h"

#define VPMU_MAX_COUNTERS 32
#define VPMU_MAX_REGS 80
#define VPMU_MAX_REFUSALS 1 /* it stays free */
#define VPMU_MAX_UNSET 1 /* so does this */
#define VPMU_FILTER_WORDS BITS_TO_LONGS(1 << 16)

#define VPMU_MAX_OUTCOMES 9

/* Guarded by the vCPU's mutex. */
struct vpmu_arch_vcpu {
	u64 counter_written; /* the number of the exit at which one last was */
	u32 restored; /* what the VMM last enabled, before the vCPU ran */
	u32 undone_exits; /* the number of exits at the totals' undone_ns */
};

#define VPMU_CAN_BE_IMPAIRED true
#define VPMU_CAN_BE_RESIZED true
#define vpmu_arch_put(v, vcpu) ((void)0)

struct vpmu_vcpu;
void vpmu_arch_event_created(struct vpmu_vcpu *v, struct kvm_vcpu *vcpu,
			     unsigned int id, struct perf_event *event);
bool vpmu_arch_pmu_is_here(struct kvm_vcpu *vcpu);

/* Nothing is discarded or emulated, and only a write of the VMM's can be unknown. */
static inline int vpmu_outcome_slot(unsigned int access,
				    enum vpmu_outcome outcome)
{
	static const s8 slots[3][VPMU_NR_OUTCOMES] = {
		{ 0, 1, 2, -1, -1, -1 },
		{ 3, 4, 5, -1, -1, 6 },
		{ 7, -1, 8, -1, -1, -1 },
	};

	return slots[access][outcome];
}

static inline unsigned int vpmu_counter_index(unsigned int id)
{
	return id;
}

static inline unsigned int vpmu_counter_id(unsigned int index)
{
	return index;
}

#endif /* VPMU_ARM64_ARCH_TYPES_H */
