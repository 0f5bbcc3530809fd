/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Holding KVM to what hardware does, and booking the result in the history.
 *
 * A counter is looked at before anything about it changes. What that look shows
 * of KVM's side has held since the last one, so it settles the interval between
 * the two. A shadow of the counter remembers what the guest had asked for.
 *
 * All functions but the reader's are for the thread that holds the vCPU's mutex,
 * with preemption disabled.
 */
#ifndef VPMU_ACCOUNT_H
#define VPMU_ACCOUNT_H

#include "arch_types.h"
#include "record/history.h"

/* What a counter needs in order to count. The guest sets each part by itself. */
enum vpmu_part {
	VPMU_PART_ENABLE = BIT(0),
	VPMU_PART_GLOBAL = BIT(1),
	VPMU_PART_SELECT = BIT(2),
};

#define VPMU_ENABLED (VPMU_PART_ENABLE | VPMU_PART_GLOBAL)

/* One look at a counter. */
struct vpmu_look {
	/* The registers, which may have changed already for the next interval. */
	u64 config;
	u8 flags; /* as in struct vpmu_event_key */
	u8 enables; /* enum vpmu_part */
	u64 value;
	u64 mask;
	u64 overflow_mask; /* 0 if its overflows cannot be checked or noticed */

	/* KVM's side of the interval that ends. */
	u8 cause; /* that kept it off the hardware, or 0 */
	u32 loss_flags;
	struct perf_event *event;
	u64 config1;
	u64 count; /* of the backing event, as far as it is a part of @value */
	u64 emulated; /* the part of @value that KVM has yet to add */
	u64 stolen_ns; /* the thread's running time since it was stolen */
};

enum vpmu_look_flags {
	VPMU_LOOK_WRITTEN = BIT(0), /* the guest has just replaced the value */
	VPMU_LOOK_PAUSING = BIT(1), /* KVM is about to zero the event's count */
};

/* The guest sets these parts, whatever the VMM has done to them. */
#define VPMU_LOOK_SET(parts) ((parts) << 2)

static __always_inline bool vpmu_is_wide(const struct vpmu_look *look)
{
	return !(look->loss_flags & VPMU_LOSS_SHORT);
}

/* Where the counter overflows, whether or not that can be checked now. */
static __always_inline u64 vpmu_wrap_mask(const struct vpmu_look *look)
{
	return vpmu_is_wide(look) ? look->mask : U32_MAX;
}

/* How the guest last wrote a counter. */
enum vpmu_arming {
	VPMU_ARMED_AGAIN = BIT(0), /* after an overflow */
	VPMU_ARMED_FAR =
		BIT(1), /* at least VPMU_FAR_OVERFLOW before the next */
};

#define VPMU_FAR_OVERFLOW BIT_ULL(30)

struct vpmu_shadow {
	struct vpmu_event_history *steady; /* its row, while nothing is amiss */
	u64 config;
	u64 value;
	u64 count;
	u64 clock_ns;
	u64 impaired_ns; /* of the interval, for @impairment */
	u64 sound_ns; /* when it was last seen not stolen */
	s64 altered; /* by others, without the guest having used the value yet */
	u16 loss_flags; /* what has happened since the guest wrote the value */
	u8 flags;
	u8 enables; /* as the guest left them */
	u8 stopped; /* the parts that the VMM has undone */
	u8 cause; /* of the last interval's loss */
	u8 impairment;
	u8 row;
	s8 owed; /* wraps less overflows */
	u8 arming; /* enum vpmu_arming */
	bool has_value : 1;
	bool stolen : 1; /* at the last look, and KVM has not tried again */
	bool foreign : 1; /* a part of @altered is not the VMM's work */
	bool left_running : 1; /* a part of it was counted while @stopped */
	bool missed : 1; /* an overflow that comes now has been booked as late */
	bool wide : 1; /* it was to overflow at its full width */

	/* Interrupts write these two. */
	bool late;
	u16 overflows;
	u16 overflows_booked;
};

struct vpmu_account {
	unsigned long
		used; /* by counter id: it has a value that the guest set up */
	unsigned long enabled; /* by counter id, as the guest left them */
	unsigned long stopped; /* by counter id: the VMM has undone a part */
	bool outside; /* of KVM_RUN, so changes are not the guest's */
	bool unsettled; /* unused counters may have changed too */
	bool wrong_core;
	u64 clock_ns; /* time in KVM_RUN and on a CPU, if it led to an exit */
	u64 tick_ns;
	u64 exits;
	u64 logged_exits, logged_ns; /* they save reading the clock twice */
	u64 unused_ns; /* on a CPU since the last exit, after a preemption */
	bool preempted; /* since the last exit */
	/* From when on the hardware leaves out user mode, or 0. Interrupts set it too. */
	u64 user_excluded_ns;
	struct vpmu_history history;
	struct vpmu_shadow shadows[VPMU_MAX_COUNTERS];
};

static __always_inline struct vpmu_shadow *
vpmu_shadow(struct vpmu_account *account, unsigned int id)
{
	return &account->shadows[vpmu_counter_index(id)];
}

/* After a tick, and in a write section of the history's seqcount. */
void vpmu_account_settle(struct vpmu_account *account, unsigned int id,
			 const struct vpmu_look *look, unsigned int how);
void vpmu_account_used(struct vpmu_account *account, unsigned int id);
void vpmu_account_loss(struct vpmu_account *account, unsigned int id,
		       enum vpmu_cause cause, u32 flags, u64 amount);

/* What the guest had asked for is void or unknown. */
void vpmu_account_forget(struct vpmu_account *account);

/* Any context. @past is how far the counter is beyond its wrap. */
void vpmu_account_overflow(struct vpmu_account *account, unsigned int id,
			   s64 past);

/* Sleeps, and returns what needs kfree(), or NULL. */
struct vpmu_history_copy *vpmu_account_read(struct vpmu_account *account,
					    bool alive);

#endif /* VPMU_ACCOUNT_H */
