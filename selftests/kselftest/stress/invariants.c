// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "invariants.h"

#define CHECK(what, index, condition)                                \
	do {                                                         \
		if (!(condition))                                    \
			die("%s %u breaks the rule %s", what, index, \
			    #condition);                             \
	} while (0)

static bool is_same_event(const struct vpmu_event_history *a,
			  const struct vpmu_event_history *b)
{
	return a->config == b->config && a->config1 == b->config1 &&
	       !((a->flags ^ b->flags) & ~VPMU_HISTORY_ENABLED);
}

static void check_event(const struct account *account, unsigned int i)
{
	const struct vpmu_event_history *row = &account->events[i];

	CHECK("event", i, row->running_ns <= row->enabled_ns);
	CHECK("event", i, row->interrupts <= row->overflows);
	CHECK("event", i, row->first_ns <= row->last_ns);
	CHECK("event", i, !row->pad);
	if (row->flags & VPMU_HISTORY_POOLED)
		CHECK("event", i, !row->config && !row->config1);
	else
		CHECK("event", i, row->counters && row->first_ns);
	for (unsigned int other = 0; other < i; other++)
		CHECK("event", i, !is_same_event(row, &account->events[other]));
}

static void check_loss(const struct account *account, unsigned int i)
{
	const struct vpmu_loss *loss = &account->losses[i], *other;

	CHECK("loss", i, loss->event < account->nr_events);
	CHECK("loss", i, loss->cause);
	CHECK("loss", i, loss->cause <= VPMU_CAUSE_OVERFLOW_FALSE);
	CHECK("loss", i, loss->unit && loss->unit <= VPMU_UNIT_OVERFLOWS);
	CHECK("loss", i, loss->amount && loss->episodes);
	CHECK("loss", i, loss->first_ns && loss->first_ns <= loss->last_ns);
	for (other = account->losses; other < loss; other++)
		CHECK("loss", i,
		      other->event != loss->event ||
			      other->cause != loss->cause);
}

static void check_holder(const struct vpmu_holder *holder, unsigned int i)
{
	CHECK("holder", i, holder->kind && holder->kind <= VPMU_HOLDER_GUEST);
	CHECK("holder", i, holder->last_ns);
	CHECK("holder", i, memchr(holder->comm, '\0', sizeof(holder->comm)));
}

/* A loss can go to the pool without its event, so only the sums must agree. */
static void check_lost_time_has_causes(const struct account *account)
{
	u64 lost = 0, explained = 0;

	for (unsigned int i = 0; i < account->nr_events; i++) {
		const struct vpmu_event_history *row = &account->events[i];

		if (row->flags & VPMU_HISTORY_HIDDEN)
			return;
		lost += row->enabled_ns - row->running_ns;
	}
	for (unsigned int i = 0; i < account->nr_losses; i++)
		if (account->losses[i].unit == VPMU_UNIT_NS)
			explained += account->losses[i].amount;
	if (lost != explained)
		die("events lost %llu ns, and their losses add up to %llu ns",
		    lost, explained);
}

/*
 * The module settles for a torn copy only if a guest spoils a thousand in a row.
 * No guest here changes its counters so steadily, so these hold while it runs.
 */
void check_history(const struct account *account)
{
	if (account->nr_events > ARRAY_SIZE(account->events) ||
	    account->nr_losses > ARRAY_SIZE(account->losses) ||
	    account->nr_holders > ARRAY_SIZE(account->holders))
		die("a history has %u events, %u losses and %u holders",
		    account->nr_events, account->nr_losses,
		    account->nr_holders);
	for (unsigned int i = 0; i < account->nr_events; i++)
		check_event(account, i);
	for (unsigned int i = 0; i < account->nr_losses; i++)
		check_loss(account, i);
	for (unsigned int i = 0; i < account->nr_holders; i++)
		check_holder(&account->holders[i], i);
	check_lost_time_has_causes(account);
}

void check_refusal(const struct vpmu_refusal *refusal)
{
	u32 reg = refusal->reg;

	CHECK("MSR", reg, refusal->family <= VPMU_MSR_FAMILY_TRACE);
	CHECK("MSR", reg, refusal->reads || refusal->writes);
	CHECK("MSR", reg, refusal->first_ns);
	CHECK("MSR", reg, refusal->first_ns <= refusal->last_ns);
	if (refusal->outcome != VPMU_OUTCOME_FAULTED)
		CHECK("MSR", reg,
		      refusal->outcome == VPMU_OUTCOME_DISCARDED &&
			      refusal->family);
}

void check_cmdline(const struct vpmu_cmdline *cmdline)
{
	if (cmdline->size > sizeof(cmdline->text) || cmdline->pad)
		die("a command line has %u bytes", cmdline->size);
	for (unsigned int i = cmdline->size; i < sizeof(cmdline->text); i++)
		CHECK("the command line's byte", i, !cmdline->text[i]);
}
