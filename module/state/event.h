/* SPDX-License-Identifier: GPL-2.0 */
#ifndef VPMU_EVENT_H
#define VPMU_EVENT_H

#include <linux/perf_event.h>

#include "record/account.h"

/*
 * What is known of a vCPU while its PMU is read.
 *
 * KVM frees a backing event first, through RCU, and clears its pointer later,
 * and it can be preempted in between. So the pointer may be followed only in an
 * RCU section that has seen the vCPU somewhere else: any place but BUSY.
 */
enum vpmu_place {
	VPMU_PLACE_BUSY, /* anywhere in KVM */
	VPMU_PLACE_GUEST, /* in the guest, or about to enter it */
	VPMU_PLACE_STILL, /* idle, halted, or held up by our own code */
};

struct vpmu_read_ctx {
	enum vpmu_place place;
	const void *thread; /* the vCPU's task, only to compare; may be NULL */

	/* Results. */
	bool incomplete; /* a better place would tell more */
	int active_cpu; /* where an event could be read exactly, or -1 */
};

#define VPMU_READ_CTX(where, task) \
	((struct vpmu_read_ctx){   \
		.place = where, .thread = task, .active_cpu = -1 })

bool vpmu_read_event(struct vpmu_read_ctx *ctx, struct perf_event *event,
		     struct vpmu_event *out, u64 *count);
enum vpmu_counter_state vpmu_state_of_event(const struct vpmu_event *event);

/* For the thread that holds the vCPU's mutex, or that is releasing the event. */
u64 vpmu_time_in_state(struct perf_event *event);
enum vpmu_cause vpmu_why_idle(struct perf_event *event);

/* Brings the count up to date, if the event is counting for the current thread. */
static __always_inline bool vpmu_update_own_event(struct perf_event *event)
{
	unsigned long flags;
	bool running;

	/* With interrupts off, an active event of this thread's stays on this CPU. */
	local_irq_save(flags);
	running = event->state == PERF_EVENT_STATE_ACTIVE &&
		  event->hw.target == current;
	if (likely(running))
		event->pmu->read(event);
	local_irq_restore(flags);
	return running;
}

/* Fills in KVM's side of @look, for a counter that has an event. */
static __always_inline void vpmu_look_at_event(struct perf_event *event,
					       struct vpmu_look *look)
{
	bool running = vpmu_update_own_event(event);

	look->event = event;
	look->count = local64_read(&event->count);
	if (unlikely(!is_sampling_event(event)))
		look->loss_flags |= VPMU_LOSS_NO_PERIOD;
	if (unlikely(!running))
		look->cause = vpmu_why_idle(event);
	if (unlikely(look->cause == VPMU_CAUSE_STOLEN))
		look->stolen_ns = vpmu_time_in_state(event);
}

static inline void vpmu_set_inexact(struct vpmu_read_ctx *ctx,
				    struct vpmu_counter *counter)
{
	ctx->incomplete = true;
	counter->flags |= VPMU_COUNTER_INEXACT;
}

#endif /* VPMU_EVENT_H */
