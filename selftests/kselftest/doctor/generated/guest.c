// SPDX-License-Identifier: GPL-2.0
/*
 * What the guest does. vpmu can know that a counter was off the hardware while
 * the guest ran, but not whether the guest missed anything by that. So the
 * guest works in both rings at the start of each entry and after each change to
 * its PMU, and reads every counter before it gives it up.
 */
#include <stdlib.h>

#include "../../accuracy/meter.h"
#include "../../accuracy/platform.h"
#include "../../accuracy/tolerance.h"
#include "stage.h"

/* So many fit beside the host's NMI watchdog on any PMU. */
#define MODEST_COUNTERS 3
#define PRELOAD 10000000
#define LOG_RECORDS "/sys/module/vpmu/parameters/log_records"

bool is_in_use(const struct player *p, const struct tally *t)
{
	return t->event;
}

bool is_unused(const struct player *p, const struct tally *t)
{
	return !t->event;
}

static unsigned int count_tallies(struct player *p, tally_test *test)
{
	unsigned int n = 0;

	for_each(t, p->tallies, p->nr_tallies)
		n += test(p, t);
	return n;
}

unsigned int nr_in_use(struct player *p)
{
	return count_tallies(p, is_in_use);
}

struct tally *pick_tally(struct player *p, unsigned int pick, tally_test *test)
{
	pick %= count_tallies(p, test) ?: 1;
	for_each(t, p->tallies, p->nr_tallies)
		if (test(p, t) && !pick--)
			return t;
	return NULL;
}

static void add_tally(struct player *p, unsigned int counter)
{
	if (counter < FIXED_COUNTER(p->vcpu->pmu.nr_fixed))
		p->tallies[p->nr_tallies++].counter = counter;
}

void guest_boot(struct player *p)
{
	static struct spin spins[MAX_VCPUS];
	struct pmu_switch global = global_switch(p->vcpu);

	for (unsigned int i = 0; i < p->vcpu->pmu.nr_general; i++)
		add_tally(p, i);
	add_tally(p, fixed_counter_for(EVENT_INSTRUCTIONS));
	add_tally(p, fixed_counter_for(EVENT_CYCLES));
	p->spin = &spins[p->vcpu->id];
	p->thread = worker_create();
	queue_handle_pmis(p->vcpu, 0, 0, 0);
	if (global.start_reg)
		queue_start(p->vcpu, global);
}

void guest_begin(struct player *p)
{
	ledger_op(p);
	if (p->reads_first || p->reads_always)
		ledger_read_all(p);
	p->reads_first = false;
	ledger_work(p, WORK);
}

static void run_queue(void *vcpu)
{
	vcpu_run(vcpu);
}

void guest_launch(struct player *p)
{
	worker_start(p->thread, run_queue, p->vcpu);
}

void guest_finish(struct player *p, bool reads)
{
	if (reads || p->reads_always)
		ledger_read_all(p);
	guest_launch(p);
	worker_wait(p->thread);
	ledger_judge(p);
}

/*
 * Comes before an act that may add to a count. The guest reads on both sides of
 * it, so that the gain cannot make up for a loss. A gain as large as the count
 * so far has to exceed the tolerance of cycles.
 */
void guest_settle(struct player *p)
{
	guest_begin(p);
	for_each(t, p->tallies, p->nr_tallies) {
		if (t->event == CYCLES) {
			ledger_work(p, WORK * MAX_CYCLES_PER_INSN);
			break;
		}
	}
	guest_finish(p, true);
	p->reads_first = true;
}

static void work_and_finish(struct player *p, const struct step *step)
{
	ledger_work(p, WORK + step->amount);
	guest_finish(p, step->then_reads);
}

static void enable(struct player *p, struct tally *t, bool enabled)
{
	ledger_op(p);
	t->enabled = enabled;
	write_enable(p, t);
}

static void pause_all(struct player *p, bool paused)
{
	struct pmu_switch global = global_switch(p->vcpu);

	if (!global.start_reg || p->paused == paused)
		return;
	ledger_op(p);
	p->paused = paused;
	ledger_write(p, global.start_reg, paused ? global.stop : global.start);
}

static void retire(struct player *p, struct tally *t)
{
	if (!t->event)
		return;
	enable(p, t, false);
	ledger_read(p, t);
	t->event = NO_EVENT;
	t->flags = 0;
}

static void retire_all(struct player *p)
{
	for_each(t, p->tallies, p->nr_tallies)
		retire(p, t);
}

static void program(struct player *p, struct tally *t, enum event event,
		    unsigned int flags, bool preload)
{
	retire(p, t);
	if (t->counter == fixed_counter_for(EVENT_CYCLES))
		event = CYCLES;
	else if (t->counter == fixed_counter_for(EVENT_INSTRUCTIONS))
		event = INSTRUCTIONS;
	if (event == CYCLES && flags & COUNT_KERNEL)
		flags &= ~COUNT_USER;
	/* The guest must have some way to see a false overflow. */
	if (!overflow_status_reg(p->vcpu))
		flags |= COUNT_INTERRUPT;
	t->event = event;
	t->flags = flags;
	write_select(p, t);
	ledger_set(p, t, preload ? PRELOAD : 0);
	enable(p, t, true);
	tell("the guest starts %s from %llu", tally_name(p, t), t->start);
}

static enum event next_event(enum event event)
{
	return event % platform.last_event + 1;
}

static void resume(struct player *p)
{
	if (p->paused)
		tell("the guest resumes vCPU %u's PMU", p->vcpu->id);
	pause_all(p, false);
}

/* A change of its own, and so followed by work. */
static void begin_resumed(struct player *p)
{
	guest_begin(p);
	if (!p->paused)
		return;
	resume(p);
	ledger_work(p, WORK);
}

void guest_counts(struct player *p, const struct step *step)
{
	struct tally *t = &p->tallies[step->pick % p->nr_tallies];

	if (nr_in_use(p) >= MODEST_COUNTERS)
		t = pick_tally(p, step->pick, is_in_use);
	begin_resumed(p);
	program(p, t, step->event, step->flags, step->preloads);
	work_and_finish(p, step);
}

void guest_counts_on_all(struct player *p, const struct step *step)
{
	enum event event = step->event;

	begin_resumed(p);
	for_each(t, p->tallies, p->nr_tallies) {
		if (!t->event)
			program(p, t, event, step->flags, step->preloads);
		event = next_event(event);
	}
	work_and_finish(p, step);
}

void guest_works(struct player *p, const struct step *step)
{
	tell("the guest works on vCPU %u", p->vcpu->id);
	guest_begin(p);
	guest_finish(p, step->then_reads);
}

void guest_retires(struct player *p, const struct step *step)
{
	struct tally *t = pick_tally(p, step->pick, is_in_use);

	if (!t)
		return;
	tell("the guest stops and reads %s", tally_name(p, t));
	guest_begin(p);
	retire(p, t);
	work_and_finish(p, step);
}

void guest_pauses_one(struct player *p, const struct step *step)
{
	struct tally *t = pick_tally(p, step->pick, is_in_use);

	if (!t)
		return;
	tell("the guest %s %s", t->enabled ? "pauses" : "resumes",
	     tally_name(p, t));
	guest_begin(p);
	enable(p, t, !t->enabled);
	work_and_finish(p, step);
}

void guest_pauses_all(struct player *p, const struct step *step)
{
	if (!global_switch(p->vcpu).start_reg)
		return;
	tell("the guest %s vCPU %u's PMU", p->paused ? "resumes" : "pauses",
	     p->vcpu->id);
	guest_begin(p);
	pause_all(p, !p->paused);
	work_and_finish(p, step);
}

/* As perf does: with all counters stopped, each gets another event. */
static void rotate(struct player *p)
{
	struct tally before[MAX_TALLIES];

	memcpy(before, p->tallies, sizeof(before));
	pause_all(p, true);
	/* The pause may miss a counter that the VMM has disabled, and that must show. */
	if (p->vmm_has_disabled)
		ledger_work(p, WORK);
	retire_all(p);
	for (unsigned int i = 0; i < p->nr_tallies; i++)
		if (before[i].event)
			program(p, &p->tallies[i], next_event(before[i].event),
				before[i].flags, before[i].start);
	pause_all(p, false);
}

void guest_multiplexes(struct player *p, const struct step *step)
{
	if (!nr_in_use(p))
		return;
	guest_begin(p);
	for (unsigned int turns = 1 + step->amount % 3; turns; turns--) {
		tell("the guest rotates vCPU %u's events", p->vcpu->id);
		rotate(p);
		ledger_work(p, WORK);
	}
	guest_finish(p, step->then_reads);
}

void guest_clears_running(struct player *p, const struct step *step)
{
	struct tally *t = pick_tally(p, step->pick, is_counting);
	u64 so_far;

	if (!t)
		return;
	tell("the guest writes 0 to %s while it runs", tally_name(p, t));
	guest_begin(p);
	so_far = t->iterations;
	ledger_read(p, t);
	ledger_set(p, t, 0);
	/* A preemption can end a loss, and cycles show only a total one. */
	ledger_work(p, WORK);
	/*
	 * On x86, KVM's false overflow is due after as much again. It must not
	 * come after the guest's last look.
	 */
	ledger_work(p, 2 * so_far + WORK);
	guest_finish(p, step->then_reads);
}

static void queue_ending(struct player *p, enum ending how)
{
	struct tally *t = pick_tally(p, 0, is_in_use);
	enum event event = t ? t->event : NO_EVENT;

	if (how == LEFT_COUNTING || !t) {
		tell("the guest works on vCPU %u and reads its counters",
		     p->vcpu->id);
		return;
	}
	tell("the guest works on vCPU %u, then stops and reads its counters",
	     p->vcpu->id);
	retire_all(p);
	if (how == REPROGRAMMED) {
		resume(p);
		program(p, t, next_event(event), COUNT_ALL, false);
		ledger_work(p, WORK);
	} else if (how == LOG_OVERRUN) {
		tell("the guest overruns vCPU %u's log", p->vcpu->id);
		queue_repeat(p->vcpu, queue_idle_writes(p->vcpu),
			     strtoul(read_file(LOG_RECORDS), NULL, 10) / 2 + 1);
	}
}

/* Nothing changes between the last readings and the halting or spinning. */
void guest_end(struct player *p, enum ending how, enum pose pose)
{
	struct vcpu *vcpu = p->vcpu;
	struct op *status = NULL;

	guest_begin(p);
	queue_ending(p, how);
	ledger_read_all(p);
	if (overflow_status_reg(vcpu))
		status = queue_read(vcpu, overflow_status_reg(vcpu));
	guest_finish(p, false);
	ledger_judge_overflows(p, status);
	if (pose != HALTED && pose != SPINNING)
		return;

	tell("vCPU %u %s", vcpu->id, pose == HALTED ? "halts" : "spins");
	if (pose == HALTED)
		queue_halt(vcpu);
	else
		queue_spin(vcpu);
	guest_launch(p);
	if (pose == HALTED)
		vcpu_wait_halted(vcpu);
	else
		vcpu_wait_laps(vcpu, 1);
}
