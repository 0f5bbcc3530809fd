/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of the VMM that performs a history share. */
#ifndef GENERATED_STAGE_H
#define GENERATED_STAGE_H

#include "../../accuracy/workload.h"
#include "history.h"

#define MAX_TALLIES 34
#define MAX_READINGS 256

/* The iterations that the guest runs in each ring whenever it runs at all. */
#define WORK 4000ULL

/* A counter as the guest has set it up, and what hardware would have counted. */
struct tally {
	unsigned int counter;
	enum event event; /* NO_EVENT while the guest has no use for it */
	unsigned int flags;
	bool enabled;
	u64 start;
	u64 iterations; /* since the guest wrote the counter */

	/* Since the guest read or wrote it. */
	struct interval {
		u64 iterations;
		u64 ops; /* of the library's, whose length has only a bound */
		bool spun;
		bool written; /* with the value in @start */
	} unread;
	u64 last_value;
};

struct reading {
	struct tally *tally;
	struct tally then;
	const struct op *op;
};

struct worker;

/* A vCPU. */
struct player {
	struct vcpu *vcpu;
	struct worker *thread, *other_thread;
	unsigned int nr_tallies;
	struct tally tallies[MAX_TALLIES];
	bool paused; /* by the global control */
	bool reads_first; /* at the next entry */
	bool reads_always; /* at both ends of each entry */
	bool vmm_has_disabled; /* any of its counters, ever */
	struct spin *spin;
	unsigned int nr_readings;
	struct reading readings[MAX_READINGS]; /* queued, and not yet judged */
};

#define for_each(item, array, n) \
	for (typeof(&(array)[0]) item = (array); item < (array) + (n); item++)

extern struct stage {
	struct vm *vm;
	struct player players[MAX_VCPUS];
	struct outcome *outcome;
} stage;

typedef void act_fn(struct player *p, const struct step *step);

/* perform.c */
__printf(1, 2) void tell(const char *fmt, ...);
void stop_and_continue_vmm(void);

/* ledger.c: queues the guest's operations, and judges its readings. */
u64 event_code(enum event event);
const char *event_name(enum event event);
char *tally_name(const struct player *p, const struct tally *t);
bool is_counting(const struct player *p, const struct tally *t);
void ledger_op(struct player *p);
void ledger_write(struct player *p, u32 reg, u64 value);
void ledger_set(struct player *p, struct tally *t, u64 value);
void ledger_read(struct player *p, struct tally *t);
void ledger_read_all(struct player *p);
void ledger_work(struct player *p, u64 iterations);
void ledger_spin(struct player *p);
void ledger_judge(struct player *p);
void ledger_judge_overflows(struct player *p, const struct op *status);

/* threads.c */
struct worker *worker_create(void);
void worker_start(struct worker *worker, void (*fn)(void *), void *arg);
void worker_wait(struct worker *worker);
void worker_wait_asleep(struct worker *worker);
void worker_destroy(struct worker *worker);

/* guest.c. An entry is guest_begin(), more operations, and guest_finish(). */
void guest_boot(struct player *p);
void guest_begin(struct player *p);
void guest_launch(struct player *p);
void guest_finish(struct player *p, bool reads);
void guest_settle(struct player *p);
void guest_end(struct player *p, enum ending how, enum pose pose);
unsigned int nr_in_use(struct player *p);

typedef bool tally_test(const struct player *p, const struct tally *t);
tally_test is_in_use, is_unused;
/* One of those that pass the test, or NULL. */
struct tally *pick_tally(struct player *p, unsigned int pick, tally_test *test);

act_fn guest_counts, guest_counts_on_all, guest_works, guest_retires;
act_fn guest_pauses_one, guest_pauses_all, guest_multiplexes;
act_fn guest_clears_running;

/* host.c */
act_fn host_takes_all, host_takes_all_in_guest, host_pins_some;
act_fn host_leaves_room, host_counts_unpinned, host_releases, host_preempts;
act_fn host_stops_vmm;

/* vmm.c */
struct event_filter filter_denying(enum event event);
act_fn vmm_filters, vmm_lifts_filter, vmm_moves_vcpu, vmm_replaces_thread;
act_fn vmm_shares_thread, vmm_zeroes, vmm_adds, vmm_writes_unused, vmm_stops;
act_fn vmm_restarts, vmm_restores;

/* registers.c, of each architecture. */
extern const bool filter_can_change;
void change_filter(const struct event_filter *filter);
/* The guest chooses the event of a counter that is not enabled. */
void write_select(struct player *p, const struct tally *t);
/* The guest makes the counter's enable what @t says. */
void write_enable(struct player *p, const struct tally *t);
/* Two writes that KVM intercepts and that start nothing; returns the first. */
struct op *queue_idle_writes(struct vcpu *vcpu);
/* These are the VMM's accesses. */
void set_enable(struct player *p, const struct tally *t, bool enabled);
void save_and_restore(struct player *p);

#endif
