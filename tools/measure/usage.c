// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "measure/usage.h"

static void event_usage_add(struct event_usage *sum,
			    const struct event_usage *part)
{
	rate_add(&sum->rate, part->rate);
	sum->enabled_ns += part->enabled_ns;
	sum->running_ns += part->running_ns;
}

void usage_add(struct usage *sum, const struct usage *part)
{
	if (part->activity > sum->activity)
		sum->activity = part->activity;
	rate_add(&sum->exits, part->exits);
	rate_add(&sum->interrupts, part->interrupts);
	event_usage_add(&sum->events, &part->events);
}

static u8 recent_cause(const struct event_total *event, u64 since_ns)
{
	for_each(loss, event->losses, event->nr_losses)
		if ((loss->flags & VPMU_LOSS_ONGOING) ||
		    (since_ns && loss->last_ns > since_ns))
			return loss->cause;
	return 0;
}

/* A total falls only if the event has been in the pool meanwhile. */
static struct event_usage event_usage_of(const struct model *before,
					 const struct model *now,
					 const struct event_total *earlier,
					 const struct event_total *event)
{
	static const struct vpmu_event_history unused;
	const struct vpmu_event_history *from = earlier ? &earlier->sum :
							  &unused;
	const struct vpmu_event_history *to = &event->sum;

	if (to->enabled_ns < from->enabled_ns ||
	    to->running_ns < from->running_ns)
		return (struct event_usage){};
	return (struct event_usage){
		total_rate(before, now, from->counted, to->counted),
		to->enabled_ns - from->enabled_ns,
		to->running_ns - from->running_ns,
	};
}

static void add_events(struct vcpu_usage *usage, const struct model *before,
		       const struct model *now, const struct vcpu *vcpu)
{
	struct history old = history_of(before, usage->before, !!usage->before);
	bool has_interval = usage->before && old.known;

	for_each(event, usage->history.events, usage->history.nr_events) {
		struct used_event used = {
			.total = event,
			.cause = recent_cause(event, before->time_ns),
		};

		if (has_interval)
			used.usage = event_usage_of(
				before, now, history_find(&old, event->name),
				event);
		if (!used.usage.enabled_ns &&
		    !(event->sum.flags & VPMU_HISTORY_ENABLED))
			continue;
		/* Without an exact snapshot, the history is up to a tick old. */
		used.usage.rate.estimated = vcpu->pmu.flags & VPMU_PMU_INEXACT;
		event_usage_add(&usage->sum.events, &used.usage);
		*ARRAY_APPEND(usage->events, usage->nr_events) = used;
	}
	history_free(&old);
}

/* Whether there were more interrupts than wraps explain; each may be due. */
static bool has_sampled(const struct model *before, const struct model *now,
			const struct vcpu_usage *usage, const struct vcpu *vcpu)
{
	u64 due = usage->by_history ? usage->nr_events : vcpu->nr_counters;
	const struct usage *sum = &usage->sum;

	return sum->interrupts.per_second >
	       sum->events.rate.per_second / LONG_PERIOD +
		       total_rate(before, now, 0, due).per_second;
}

struct vcpu_usage vcpu_usage_of(const struct model *before,
				const struct model *now, const struct vm *vm,
				const struct vcpu *vcpu)
{
	const struct vm *old = model_vm(before, vm->info.id);
	struct vcpu_usage usage = {
		.sum.activity = vcpu_activity(vcpu),
		.before = old ? vm_vcpu(old, vcpu->info.id) : NULL,
		.by_history = vcpu->has_history &&
			      !(vcpu->pmu.flags & VPMU_PMU_MEDIATED),
	};
	struct usage *sum = &usage.sum;

	if (usage.before) {
		sum->exits = total_rate(before, now,
					vcpu_pmu_exits(usage.before),
					vcpu_pmu_exits(vcpu));
		sum->interrupts = total_rate(before, now,
					     usage.before->totals.interrupts,
					     vcpu->totals.interrupts);
	}
	if (usage.by_history) {
		usage.history = history_of(now, vcpu, 1);
		add_events(&usage, before, now, vcpu);
	}
	for_each_counter(counter, vcpu)
		if (!usage.by_history && counter_is_enabled(counter))
			rate_add(&sum->events.rate,
				 counter_rate(usage.before, vcpu, counter));

	if (has_sampled(before, now, &usage, vcpu))
		sum->activity = ACTIVITY_SAMPLING;
	else if ((usage.nr_events || sum->interrupts.per_second > 0) &&
		 sum->activity < ACTIVITY_COUNTING)
		sum->activity = ACTIVITY_COUNTING;
	return usage;
}

void vcpu_usage_free(struct vcpu_usage *usage)
{
	history_free(&usage->history);
	free(usage->events);
}
