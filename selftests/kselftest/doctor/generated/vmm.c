// SPDX-License-Identifier: GPL-2.0
/* What the VMM does, always between two entries of the vCPU. */
#include "../../accuracy/meter.h"
#include "../../accuracy/platform.h"
#include "../../accuracy/tolerance.h"
#include "stage.h"

/* Beyond any count of a history, and far from a counter's end. */
#define LARGE_COUNT BIT_ULL(26)

struct access {
	struct player *p;
	struct tally *t;
	void (*fn)(struct player *p, struct tally *t);
};

static void run_access(void *arg)
{
	struct access *access = arg;

	access->fn(access->p, access->t);
}

static void access_vcpu(const struct step *step, const char *verb,
			struct access access)
{
	struct player *p = access.p;

	tell("the VMM %s %s%s", verb,
	     access.t ? tally_name(p, access.t) :
			format("vCPU %u's counters", p->vcpu->id),
	     step->from_main_thread ? ", from its main thread" : "");
	if (step->from_main_thread) {
		run_access(&access);
		return;
	}
	worker_start(p->thread, run_access, &access);
	worker_wait(p->thread);
}

static void settle(struct player *p)
{
	tell("the guest works on vCPU %u and reads its counters", p->vcpu->id);
	guest_settle(p);
}

struct event_filter filter_denying(enum event event)
{
	unsigned int fixed = fixed_counter_for(event_code(event));
	struct event_filter filter = { .nr_events = 1 };

	filter.events[0] = event_code(event);
	if (fixed != NO_COUNTER)
		filter.fixed_counters = 1U << (fixed - FIXED_COUNTER(0));
	return filter;
}

void vmm_filters(struct player *p, const struct step *step)
{
	struct event_filter filter = filter_denying(step->event);

	tell("the VMM sets a filter that denies %s", event_name(step->event));
	change_filter(&filter);
}

void vmm_lifts_filter(struct player *p, const struct step *step)
{
	tell("the VMM lifts the filter");
	change_filter(NULL);
}

void vmm_moves_vcpu(struct player *p, const struct step *step)
{
	struct worker *old = p->thread;

	tell("the VMM moves vCPU %u to its other thread", p->vcpu->id);
	p->thread = p->other_thread ?: worker_create();
	p->other_thread = old;
}

void vmm_replaces_thread(struct player *p, const struct step *step)
{
	tell("vCPU %u's thread exits, and a new one takes over", p->vcpu->id);
	worker_destroy(p->thread);
	p->thread = worker_create();
}

void vmm_shares_thread(struct player *p, const struct step *step)
{
	struct player *owner =
		&stage.players[(p->vcpu->id + 1) % stage.vm->nr_vcpus];
	struct worker *own = p->thread;

	if (owner == p)
		return;
	/* From now on, either may gain the other's work at any time. */
	owner->reads_always = true;
	p->reads_always = true;
	settle(owner);
	tell("the guest works on vCPU %u, on the thread of vCPU %u",
	     p->vcpu->id, owner->vcpu->id);
	p->thread = owner->thread;
	guest_begin(p);
	ledger_work(p, WORK * MAX_CYCLES_PER_INSN);
	guest_finish(p, true);
	p->thread = own;
}

static void zero(struct player *p, struct tally *t)
{
	vcpu_set_reg(p->vcpu, pmu_counter_reg(p->vcpu, t->counter), 0);
}

static void add(struct player *p, struct tally *t)
{
	u32 reg = pmu_counter_reg(p->vcpu, t->counter);

	vcpu_set_reg(p->vcpu, reg, vcpu_get_reg(p->vcpu, reg) + LARGE_COUNT);
}

/* A mediated guest reads and writes a paused counter unseen. */
static struct tally *pick_victim(struct player *p, const struct step *step)
{
	return pick_tally(p, step->pick,
			  platform.mediated ? is_counting : is_in_use);
}

void vmm_zeroes(struct player *p, const struct step *step)
{
	struct tally *t = pick_victim(p, step);

	if (!t)
		return;
	settle(p);
	access_vcpu(step, "zeroes", (struct access){ p, t, zero });
}

void vmm_adds(struct player *p, const struct step *step)
{
	struct tally *t = pick_victim(p, step);

	if (!t)
		return;
	settle(p);
	access_vcpu(step, "adds to", (struct access){ p, t, add });
}

void vmm_writes_unused(struct player *p, const struct step *step)
{
	struct tally *t = pick_tally(p, step->pick, is_unused);

	if (t)
		access_vcpu(step, "adds to", (struct access){ p, t, add });
}

static void stop(struct player *p, struct tally *t)
{
	p->vmm_has_disabled = true;
	set_enable(p, t, false);
}

void vmm_stops(struct player *p, const struct step *step)
{
	struct tally *t = pick_tally(p, step->pick, is_in_use);

	if (t && t->enabled)
		access_vcpu(step, "disables", (struct access){ p, t, stop });
}

static void restart(struct player *p, struct tally *unused)
{
	for_each(t, p->tallies, p->nr_tallies)
		if (t->enabled)
			set_enable(p, t, true);
}

void vmm_restarts(struct player *p, const struct step *step)
{
	access_vcpu(step, "puts back the enables of",
		    (struct access){ p, NULL, restart });
}

static void restore(struct player *p, struct tally *unused)
{
	save_and_restore(p);
}

void vmm_restores(struct player *p, const struct step *step)
{
	settle(p);
	access_vcpu(step, "saves and restores",
		    (struct access){ p, NULL, restore });
}
