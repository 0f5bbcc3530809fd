// SPDX-License-Identifier: GPL-2.0
#include <stdint.h>

#include "model/rates.h"

/* A counter that is further from its overflow is not sampling. */
#define MAX_PERIOD UINT32_MAX
/* KVM counts the write that stops a counter, and the history does not. */
#define HISTORY_SLACK 100

static const struct rate unknown;

static struct rate rate_of(u64 from_ns, u64 to_ns, double count, bool estimated)
{
	if (!from_ns || to_ns <= from_ns || count < 0)
		return unknown;
	return (struct rate){
		.known = true,
		.estimated = estimated,
		.per_second = count * NSEC_PER_SEC / (double)(to_ns - from_ns),
	};
}

static double growth(u64 from, u64 to)
{
	return to < from ? -1 : (double)(to - from);
}

struct rate total_rate(const struct model *before, const struct model *now,
		       u64 from, u64 to)
{
	return rate_of(before->time_ns, now->time_ns, growth(from, to), false);
}

/* A counter's value, and what has happened to it other than counting. */
struct state {
	u64 value, writes, overflows;
	struct vpmu_access last_write;
};

static struct state state_of(const struct vcpu *vcpu,
			     const struct vpmu_counter *counter)
{
	const struct vpmu_counter_totals *history =
		vcpu_counter_totals(vcpu, counter->id);
	struct state state = {
		.value = counter->value,
		.overflows = history ? history->overflows : 0,
		.last_write = counter_last_write(vcpu, counter->id),
	};

	for_each_reg(reg, vcpu) {
		if (reg->kind != VPMU_REG_COUNTER ||
		    reg->counter != counter->id)
			continue;
		state.writes += reg->writes[VPMU_OUTCOME_ACCEPTED] +
				reg->vmm_writes[VPMU_OUTCOME_ACCEPTED];
	}
	return state;
}

/* The events from @value to an overflow; @period if it has just had one. */
static u64 events_left(u64 value, u64 mask, u64 period)
{
	u64 left = -value & mask;

	return left && left <= mask / 2 ? left : period;
}

/* The events counted by a sampler, which loads a period at each overflow. */
static double estimate_sampled(const struct state *from, const struct state *to,
			       u64 mask)
{
	u64 period = events_left(to->last_write.kept, mask, 0);
	u64 earlier = events_left(from->last_write.kept, mask, 0);
	u64 left_before, left_now;

	/* A write may also have resumed a period that was partly over. */
	if (earlier > period)
		period = earlier;
	left_before = events_left(from->value, mask, period);
	left_now = events_left(to->value, mask, period);
	if (!period || (period | left_before | left_now) > MAX_PERIOD)
		return -1;
	return (double)(to->overflows - from->overflows) * (double)period +
	       (double)left_before - (double)left_now;
}

/* The events counted by a counter that was also written to, or -1. */
static double estimate(const struct state *from, const struct state *to,
		       u64 mask)
{
	u64 written = to->last_write.kept;

	if (to->overflows != from->overflows)
		return estimate_sampled(from, to, mask);
	/* perf writes the value back when it resumes an event. */
	if (from->value <= written && written <= to->value)
		return (double)(to->value - from->value);
	return -1;
}

static double free_running(const struct state *from, const struct state *to,
			   u64 mask)
{
	u64 overflows = to->overflows - from->overflows;

	/* Going back without an overflow takes a write that was not seen. */
	if (!overflows)
		return growth(from->value, to->value);
	/* Only a narrow counter can go round more than once. */
	if (mask > UINT32_MAX)
		return (double)((to->value - from->value) & mask);
	return (double)overflows * (double)(mask + 1) + (double)to->value -
	       (double)from->value;
}

struct rate counter_rate(const struct vcpu *before, const struct vcpu *now,
			 const struct vpmu_counter *counter)
{
	const struct vpmu_counter *old =
		before ? vcpu_counter(before, counter->id) : NULL;
	u64 mask = counter_mask(counter);
	struct state from, to;
	bool inexact;

	if (!old || old->select != counter->select ||
	    before->totals.resets != now->totals.resets)
		return unknown;
	from = state_of(before, old);
	to = state_of(now, counter);
	if (to.writes != from.writes)
		return rate_of(before->pmu.time_ns, now->pmu.time_ns,
			       estimate(&from, &to, mask), true);

	inexact = ((old->flags | counter->flags) & VPMU_COUNTER_INEXACT) ||
		  (now->pmu.unseen & VPMU_UNSEEN_COUNTERS);
	return rate_of(before->pmu.time_ns, now->pmu.time_ns,
		       free_running(&from, &to, mask), inexact);
}

/* The most that @id can have counted, by the history of the events it had. */
static u64 most_counted(const struct vcpu *vcpu, u8 id)
{
	u64 sum = 0;

	for_each(row, vcpu->events, vcpu->nr_events)
		if (row->counters & BIT_ULL(id))
			sum += row->counted;
	return sum + sum / 100 + HISTORY_SLACK;
}

bool counter_since_armed(const struct model *model, const struct vm *vm,
			 const struct vcpu *vcpu,
			 const struct vpmu_counter *counter, u64 *counted)
{
	struct state state = state_of(vcpu, counter);
	const struct vpmu_access *write = &state.last_write;
	bool began_at_zero = !model_arch(model)->reset_pattern &&
			     !(vm->info.flags & VPMU_VM_PREEXISTING);

	if ((vcpu->pmu.unseen & VPMU_UNSEEN_COUNTERS) ||
	    write->outcome != VPMU_OUTCOME_ACCEPTED ||
	    write->time_ns > vcpu->pmu.time_ns ||
	    write->time_ns < vcpu->totals.reset_ns ||
	    (!write->time_ns && !began_at_zero))
		return false;
	*counted = (counter->value - write->kept) & counter_mask(counter);
	/* The VMM, or a reset bit of the guest's, may have set it since. */
	if (vcpu->has_history && !(counter->flags & VPMU_COUNTER_INEXACT))
		return *counted <= most_counted(vcpu, counter->id);
	return write->time_ns || !state.writes;
}

void rate_add(struct rate *sum, struct rate part)
{
	sum->known |= part.known;
	sum->estimated |= part.estimated;
	sum->per_second += part.per_second;
}
