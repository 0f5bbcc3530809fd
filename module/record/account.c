// SPDX-License-Identifier: GPL-2.0
/* The rules of the account. */
#include <linux/ktime.h>
#include <linux/perf_event.h>

#include "record/steady.h"

/* How many events after its wrap an overflow may come on real hardware. */
#define SKID 200000
/* The same, where KVM is known to get the period wrong. */
#define SKID_IF_SUSPECT 1000
/* So far an overflow only extends the counter, which a delay does not harm. */
#define SKID_IF_FAR (VPMU_FAR_OVERFLOW / 64)
/* perf rounds the period down on some CPUs. */
#define EARLY 256
/* Hardware may count a few events around a VM exit. */
#define STRAY 100
/* perf schedules its events in before KVM hears of it. */
#define SCHED_IN_NS (50 * NSEC_PER_USEC)
#define MAX_READ_TRIES 1000

static void impair(struct vpmu_account *account, enum vpmu_cause cause,
		   u32 rings, u64 ns)
{
	struct vpmu_shadow *shadow;
	unsigned int id;

	for_each_set_bit(id, &account->enabled, BITS_PER_LONG) {
		shadow = vpmu_shadow(account, id);
		if (shadow->flags & rings) {
			shadow->impaired_ns += ns;
			shadow->impairment = cause;
			shadow->steady = NULL;
		}
	}
}

/* The last @ns on the clock counted for less, though the events were running. */
void vpmu_account_impair(struct vpmu_account *account, u64 ns)
{
	u64 excluded = READ_ONCE(account->user_excluded_ns);
	u64 now = account->tick_ns;

	if (account->wrong_core)
		impair(account, VPMU_CAUSE_WRONG_CORE,
		       VPMU_HISTORY_USER | VPMU_HISTORY_KERNEL, ns);
	else if (excluded && now > excluded)
		impair(account, VPMU_CAUSE_USER_EXCLUDED, VPMU_HISTORY_USER,
		       min(ns, now - excluded));
}

static void add_loss(struct vpmu_account *account, struct vpmu_shadow *shadow,
		     struct vpmu_loss loss)
{
	loss.event = shadow->row;
	loss.last_ns = account->tick_ns;
	loss.first_ns = loss.first_ns ?: loss.last_ns;
	vpmu_history_add_loss(&account->history, &loss);
}

void vpmu_account_loss(struct vpmu_account *account, unsigned int id,
		       enum vpmu_cause cause, u32 flags, u64 amount)
{
	add_loss(account, vpmu_shadow(account, id),
		 (struct vpmu_loss){ .cause = cause,
				     .flags = flags,
				     .amount = amount,
				     .episodes = 1 });
}

static void forget_alteration(struct vpmu_shadow *shadow)
{
	shadow->altered = 0;
	shadow->foreign = false;
	shadow->left_running = false;
}

/* A value that others have changed is wrong once the guest relies on it. */
void vpmu_account_used(struct vpmu_account *account, unsigned int id)
{
	struct vpmu_shadow *shadow = vpmu_shadow(account, id);
	u32 flags = shadow->altered > 0 ? VPMU_LOSS_GAINED : 0;

	if (shadow->left_running)
		flags |= VPMU_LOSS_LEFT_RUNNING;
	if (shadow->altered)
		vpmu_account_loss(account, id,
				  shadow->foreign ? VPMU_CAUSE_FOREIGN :
						    VPMU_CAUSE_VMM_ALTERED,
				  flags, abs(shadow->altered));
	forget_alteration(shadow);
}

static struct vpmu_event_history *
find_row(struct vpmu_account *account, struct vpmu_shadow *shadow, u64 config1)
{
	struct vpmu_event_key key = { shadow->config, config1, shadow->flags };
	struct vpmu_history *history = &account->history;
	struct vpmu_event_history *row = vpmu_history_row(history, shadow->row);
	unsigned int i, index;

	if (likely(shadow->row && vpmu_row_is(row, &key)))
		return row;
	index = vpmu_history_find(history, &key);
	row = vpmu_history_row(history, index);
	for (i = 0; !row->first_ns && i < VPMU_MAX_COUNTERS; i++) {
		if (account->shadows[i].row != index)
			continue;
		account->shadows[i].row = VPMU_POOL;
		account->shadows[i].steady = NULL;
	}
	shadow->row = index;
	return row;
}

/* A counter that was stolen after the guest's last exit has lost nothing yet. */
static u64 stolen_time(struct vpmu_account *account,
		       const struct vpmu_shadow *shadow,
		       const struct vpmu_look *look, u64 ns)
{
	u64 unused = account->unused_ns + account->preempted * SCHED_IN_NS;

	if (look->stolen_ns <= unused)
		return 0;
	/* KVM's own time before the entry goes the way of the guest's. */
	if (look->count == shadow->count && look->stolen_ns + SCHED_IN_NS > ns)
		return ns;
	return min(look->stolen_ns - account->unused_ns, ns);
}

/* Some kernels store what the VMM writes, and leave the event running as it was. */
static bool is_stopped(const struct vpmu_shadow *shadow,
		       const struct vpmu_look *look)
{
	const struct perf_event_attr *attr;

	if (likely(!shadow->stopped))
		return false;
	if (!look->event || look->cause == VPMU_CAUSE_UNKNOWN)
		return true;
	attr = &look->event->attr;
	return attr->config != shadow->config ||
	       attr->exclude_user == !!(shadow->flags & VPMU_HISTORY_USER) ||
	       attr->exclude_kernel == !!(shadow->flags & VPMU_HISTORY_KERNEL);
}

/* Returns the part of @ns that was lost. */
static u64 book_lost_time(struct vpmu_account *account,
			  struct vpmu_shadow *shadow,
			  const struct vpmu_look *look, u64 ns)
{
	u8 cause = is_stopped(shadow, look) ? VPMU_CAUSE_VMM_STOPPED :
					      look->cause;

	if (cause == VPMU_CAUSE_STOLEN)
		ns = stolen_time(account, shadow, look, ns);
	if (!cause) {
		cause = shadow->impairment;
		ns = min(shadow->impaired_ns, ns);
	}
	if (ns)
		add_loss(account, shadow,
			 (struct vpmu_loss){ .cause = cause,
					     .amount = ns,
					     .episodes = cause != shadow->cause,
					     .first_ns =
						     account->tick_ns - ns });
	shadow->cause = ns ? cause : 0;
	shadow->impaired_ns = 0;
	return ns;
}

/* A write in an interrupt handler delays the overflow too, but by a trifle. */
static s64 skid_of(const struct vpmu_shadow *shadow, u32 flags)
{
	u8 arming = READ_ONCE(shadow->arming);

	if (arming & VPMU_ARMED_AGAIN)
		flags &= ~VPMU_LOSS_AFTER_WRITE;
	if (flags &
	    (VPMU_LOSS_AFTER_WRITE | VPMU_LOSS_NO_PERIOD | VPMU_LOSS_RESIZED))
		return SKID_IF_SUSPECT;
	return arming & VPMU_ARMED_FAR ? SKID_IF_FAR : SKID;
}

void vpmu_account_overflow(struct vpmu_account *account, unsigned int id,
			   s64 past)
{
	struct vpmu_shadow *shadow = vpmu_shadow(account, id);

	if (past > skid_of(shadow, READ_ONCE(shadow->loss_flags)))
		WRITE_ONCE(shadow->late, true);
	WRITE_ONCE(shadow->overflows, shadow->overflows + 1);
}

/* A counter overflows when it wraps, and only then. */
static void check_overflows(struct vpmu_account *account, unsigned int id,
			    const struct vpmu_look *look, u64 counted,
			    u32 overflows)
{
	struct vpmu_shadow *shadow = vpmu_shadow(account, id);
	u64 mask = look->overflow_mask, from = shadow->value & mask;
	u64 to = (from + counted) & mask;
	s64 owed = shadow->owed + (to < from) - (s64)overflows;
	u32 flags = shadow->loss_flags | look->loss_flags;
	bool late = overflows && READ_ONCE(shadow->late);

	if (mask != U64_MAX)
		owed += counted >> hweight64(mask);
	if (owed < 0 && shadow->missed) {
		shadow->missed = false;
		late = false;
		owed++;
	}
	if (owed < -1 || (owed < 0 && mask - to > EARLY)) {
		if (overflows > 1)
			flags |= VPMU_LOSS_AFTER_OVERFLOW;
		vpmu_account_loss(account, id, VPMU_CAUSE_OVERFLOW_FALSE, flags,
				  -owed);
		owed = 0;
	} else if (owed > 1 || (owed > 0 && to > skid_of(shadow, flags))) {
		vpmu_account_loss(account, id, VPMU_CAUSE_OVERFLOW_MISSED,
				  flags, owed);
		shadow->missed = true;
		owed = 0;
	} else if (late) {
		vpmu_account_loss(account, id, VPMU_CAUSE_OVERFLOW_MISSED,
				  flags, 1);
	}
	shadow->owed = owed;
}

/* The guest has run for @ns with the counter enabled. */
static __always_inline void book_interval(struct vpmu_account *account,
					  unsigned int id,
					  const struct vpmu_look *look, u64 ns,
					  u64 counted, u32 overflows)
{
	struct vpmu_shadow *shadow = vpmu_shadow(account, id);
	struct vpmu_event_history *row =
		find_row(account, shadow, look->config1);
	u64 lost = 0;

	if (unlikely(look->cause | shadow->stopped | shadow->impaired_ns) && ns)
		lost = book_lost_time(account, shadow, look, ns);
	else if (ns)
		shadow->cause = 0;
	if (unlikely(shadow->altered) && ns)
		vpmu_account_used(account, id);

	row->counters |= BIT_ULL(id);
	row->first_ns = row->first_ns ?: account->tick_ns - ns;
	row->last_ns = account->tick_ns;
	row->enabled_ns += ns;
	row->running_ns += ns - lost;
	if (is_stopped(shadow, look))
		return;
	row->counted += counted;
	row->overflows += overflows;
	if (look->loss_flags & VPMU_LOSS_INTERRUPT)
		row->interrupts += overflows;
	if (look->overflow_mask && shadow->has_value)
		check_overflows(account, id, look, counted, overflows);
}

/* Only the guest changes a counter. A restore is netted against its save. */
static void note_alteration(struct vpmu_shadow *shadow,
			    const struct vpmu_look *look, u64 own_count)
{
	s64 change = sign_extend64((look->value - shadow->value) & look->mask,
				   hweight64(look->mask) - 1);

	if (!shadow->has_value || !shadow->row || !change)
		return;
	if (own_count > STRAY) {
		shadow->foreign = !shadow->stopped;
		shadow->left_running = shadow->stopped;
	} else {
		change -= own_count;
	}
	shadow->altered += change;
	shadow->owed = 0;
}

/* The guest's wish stands against what the VMM takes away, but not what it adds. */
static void follow_registers(struct vpmu_account *account, unsigned int id,
			     const struct vpmu_look *look, unsigned int how)
{
	struct vpmu_shadow *shadow = vpmu_shadow(account, id);
	bool other_event = vpmu_is_other_event(shadow, look);
	u8 undone = shadow->enables & ~look->enables;

	if (other_event && (shadow->enables & VPMU_PART_ENABLE))
		undone |= VPMU_PART_SELECT;
	undone &= ~(how / VPMU_LOOK_SET(1));
	shadow->stopped = account->outside ? undone : shadow->stopped & undone;
	shadow->enables = look->enables | (shadow->stopped & VPMU_ENABLED);
	if (other_event && !(shadow->stopped & VPMU_PART_SELECT)) {
		shadow->config = look->config;
		shadow->flags = look->flags;
		shadow->row = VPMU_POOL;
		shadow->cause = 0;
		forget_alteration(shadow);
	}
	if (shadow->enables & VPMU_PART_ENABLE)
		account->used |= BIT(id);
	__assign_bit(id, &account->stopped, shadow->stopped);
	__assign_bit(id, &account->enabled, shadow->enables == VPMU_ENABLED);
}

/*
 * The guest sets a mediated global control unseen, and perf clears it around every
 * access that we see. So an event that was newly set up is taken to be used.
 */
static bool seems_enabled(const struct vpmu_shadow *shadow,
			  const struct vpmu_look *look)
{
	return (shadow->enables & VPMU_PART_ENABLE) &&
	       (((shadow->enables | look->enables) & VPMU_PART_GLOBAL) ||
		shadow->row == VPMU_POOL);
}

static bool is_amiss(const struct vpmu_shadow *shadow,
		     const struct vpmu_look *look)
{
	return shadow->row == VPMU_POOL || shadow->stopped || shadow->altered ||
	       shadow->cause || shadow->impaired_ns || shadow->owed ||
	       shadow->missed || look->cause == VPMU_CAUSE_STOLEN ||
	       (look->flags & VPMU_HISTORY_HIDDEN);
}

void vpmu_account_settle(struct vpmu_account *account, unsigned int id,
			 const struct vpmu_look *look, unsigned int how)
{
	struct vpmu_shadow *shadow = vpmu_shadow(account, id);
	u16 overflows = READ_ONCE(shadow->overflows) - shadow->overflows_booked;
	u64 own_count = max_t(s64, look->count - shadow->count, 0);
	u64 ns = account->clock_ns - shadow->clock_ns, counted = own_count;
	bool hidden = look->flags & VPMU_HISTORY_HIDDEN;
	bool enabled = shadow->enables == VPMU_ENABLED, carried;

	/* A new width matters if the guest wrote the value for the old one. */
	if (shadow->has_value && shadow->wide != vpmu_is_wide(look))
		shadow->loss_flags |= VPMU_LOSS_RESIZED;
	shadow->wide = vpmu_is_wide(look);
	/* The value includes what KVM emulates, and the event whole turns. */
	if (!shadow->has_value)
		counted = 0;
	else if (!(how & VPMU_LOOK_WRITTEN))
		counted = ((look->value - shadow->value) & look->mask) |
			  (own_count & ~look->mask);
	if (unlikely(hidden))
		enabled = seems_enabled(shadow, look);

	if (unlikely(account->outside))
		note_alteration(shadow, look, own_count);
	else if (enabled && (ns || counted || overflows))
		book_interval(account, id, look, ns, counted, overflows);
	else if (unlikely(hidden) && ns)
		forget_alteration(shadow);
	else if (unlikely(own_count > STRAY) && !(how & VPMU_LOOK_WRITTEN))
		note_alteration(shadow, look, own_count);

	/* The instruction that enables a counter belongs to the next interval. */
	carried = !enabled && (how & VPMU_LOOK_PAUSING) && look->emulated;
	if (overflows && !carried) {
		shadow->overflows_booked += overflows;
		shadow->loss_flags |= VPMU_LOSS_AFTER_OVERFLOW;
		WRITE_ONCE(shadow->late, false);
	}
	if (how & VPMU_LOOK_WRITTEN) {
		/* A handler also rearms a counter whose overflow is still to come. */
		if (shadow->owed > 0)
			shadow->loss_flags |= VPMU_LOSS_AFTER_OVERFLOW;
		vpmu_shadow_written(shadow, enabled,
				    ~look->value & vpmu_wrap_mask(look));
		forget_alteration(shadow);
		shadow->owed = 0;
	} else if (!(account->used & BIT(id))) {
		/* Writes before a counter's first use bring no look. */
		WRITE_ONCE(shadow->arming,
			   vpmu_arming_of(~look->value & vpmu_wrap_mask(look)));
	}
	shadow->stolen = look->cause == VPMU_CAUSE_STOLEN && enabled;
	if (!shadow->stolen)
		shadow->sound_ns = account->tick_ns;
	if ((how & VPMU_LOOK_PAUSING) || look->enables != VPMU_ENABLED)
		shadow->stolen = false;
	shadow->clock_ns = account->clock_ns;
	shadow->value = look->value;
	if (carried)
		shadow->value = (look->value - look->emulated) & look->mask;
	shadow->has_value = true;
	shadow->count = how & VPMU_LOOK_PAUSING ? 0 : look->count;
	follow_registers(account, id, look, how);
	shadow->steady =
		is_amiss(shadow, look) ?
			NULL :
			vpmu_history_row(&account->history, shadow->row);
}

void vpmu_account_forget(struct vpmu_account *account)
{
	struct vpmu_shadow *shadow = account->shadows;

	for (; shadow < account->shadows + VPMU_MAX_COUNTERS; shadow++) {
		memset(shadow, 0, offsetof(struct vpmu_shadow, late));
		shadow->overflows_booked = READ_ONCE(shadow->overflows);
	}
	account->used = 0;
	account->enabled = 0;
	account->stopped = 0;
	account->unsettled = true;
}

static void mark_present(struct vpmu_account *account,
			 struct vpmu_history_copy *copy)
{
	unsigned long enabled = READ_ONCE(account->enabled);
	struct vpmu_shadow *shadow;
	struct vpmu_loss *loss;
	unsigned int id, row;

	for_each_set_bit(id, &enabled, BITS_PER_LONG) {
		shadow = vpmu_shadow(account, id);
		row = READ_ONCE(shadow->row);
		if (row == VPMU_POOL)
			continue;
		copy->rows[row].flags |= VPMU_HISTORY_ENABLED;
		for (loss = copy->losses; loss < copy->losses + copy->nr_losses;
		     loss++) {
			if (loss->event == row && loss->cause == shadow->cause)
				loss->flags |= VPMU_LOSS_ONGOING;
		}
	}
}

/* A guest that never lets a copy finish gets one whose rows differ in age. */
struct vpmu_history_copy *vpmu_account_read(struct vpmu_account *account,
					    bool alive)
{
	struct vpmu_history_copy *copy = kzalloc(sizeof(*copy), GFP_KERNEL);
	unsigned int seq, tries = 0;

	if (!copy)
		return NULL;
	do {
		cond_resched();
		seq = raw_read_seqcount_begin(&account->history.seq);
		vpmu_history_copy(&account->history, copy);
		if (alive)
			mark_present(account, copy);
	} while (read_seqcount_retry(&account->history.seq, seq) &&
		 ++tries < MAX_READ_TRIES);
	vpmu_history_trim(copy);
	return copy;
}
