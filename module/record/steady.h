/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The account's short cut. Nearly every look finds a counter that counts what it
 * counted before, and as it should. That needs no row to be found, and the clock
 * only if the guest starts or stops the counter.
 */
#ifndef VPMU_STEADY_H
#define VPMU_STEADY_H

#include <linux/ktime.h>

#include "record/account.h"

void vpmu_account_impair(struct vpmu_account *account, u64 ns);

/* Advance the clock. @exits is the vCPU's number of exits so far. */
static __always_inline void vpmu_account_tick(struct vpmu_account *account,
					      u64 exits)
{
	u64 now = account->logged_exits == exits ? account->logged_ns :
						   ktime_get_mono_fast_ns();
	/* That clock can step back a little when timekeeping is updated. */
	u64 ns = max_t(s64, now - account->tick_ns, 1);

	account->tick_ns = now;
	if (exits == account->exits) {
		account->unused_ns += ns;
		return;
	}
	account->exits = exits;
	account->clock_ns += ns;
	account->unused_ns = 0;
	account->preempted = false;
	if (VPMU_CAN_BE_IMPAIRED &&
	    unlikely(account->wrong_core |
		     READ_ONCE(account->user_excluded_ns)))
		vpmu_account_impair(account, ns);
}

/* The access that this exit is about has been logged at @time_ns. */
static __always_inline void vpmu_account_logged(struct vpmu_account *account,
						u64 exits, u64 time_ns)
{
	account->logged_exits = exits;
	account->logged_ns = time_ns;
}

/* That time is out of date once the thread has stopped or has left KVM. */
static inline void vpmu_account_read_clock(struct vpmu_account *account)
{
	account->logged_exits = U64_MAX;
}

static __always_inline bool
vpmu_is_other_event(const struct vpmu_shadow *shadow,
		    const struct vpmu_look *look)
{
	return (look->enables & VPMU_PART_ENABLE) &&
	       (look->config != shadow->config || look->flags != shadow->flags);
}

/* @left is how many events a value is short of its overflow, less one. */
static __always_inline u8 vpmu_arming_of(u64 left)
{
	return left >= VPMU_FAR_OVERFLOW ? VPMU_ARMED_FAR : 0;
}

static __always_inline void vpmu_shadow_written(struct vpmu_shadow *shadow,
						bool running, u64 left)
{
	u8 arming = vpmu_arming_of(left);

	if (shadow->loss_flags & VPMU_LOSS_AFTER_OVERFLOW)
		arming |= VPMU_ARMED_AGAIN;
	WRITE_ONCE(shadow->arming, arming);
	WRITE_ONCE(shadow->loss_flags, running ? VPMU_LOSS_AFTER_WRITE : 0);
	shadow->missed = false;
}

/* Returns false, having changed nothing, unless wraps and overflows agree. */
static __always_inline bool vpmu_steady_count(struct vpmu_shadow *shadow,
					      const struct vpmu_look *look)
{
	u16 overflows = READ_ONCE(shadow->overflows) - shadow->overflows_booked;
	u64 counted = (look->value - shadow->value) & look->mask;
	bool wrapped = counted > (~shadow->value & look->overflow_mask);

	if (unlikely(look->cause ||
		     look->count - shadow->count > look->overflow_mask))
		return false;
	if (unlikely(overflows || wrapped)) {
		if (overflows != wrapped || READ_ONCE(shadow->late))
			return false;
		shadow->overflows_booked++;
		shadow->loss_flags |= VPMU_LOSS_AFTER_OVERFLOW;
		shadow->steady->overflows++;
		shadow->steady->interrupts +=
			!!(look->loss_flags & VPMU_LOSS_INTERRUPT);
	}
	shadow->steady->counted += counted;
	return true;
}

static __always_inline bool vpmu_is_steady(const struct vpmu_shadow *shadow,
					   const struct vpmu_look *look)
{
	return shadow->steady && !vpmu_is_other_event(shadow, look) &&
	       (!VPMU_CAN_BE_RESIZED || shadow->wide == vpmu_is_wide(look));
}

/* Returns the time on the account's clock since the counter was last switched. */
static __always_inline u64 vpmu_steady_switch(struct vpmu_account *account,
					      struct vpmu_shadow *shadow,
					      unsigned int id, u64 exits)
{
	u64 before = shadow->clock_ns;

	vpmu_account_tick(account, exits);
	shadow->clock_ns = account->clock_ns;
	shadow->sound_ns = account->tick_ns;
	account->enabled ^= BIT(id);
	return account->clock_ns - before;
}

/*
 * These two do what vpmu_account_settle() does for a steady counter that has been
 * enabled, or has not. Or else they change nothing, and return false. They need
 * neither a tick nor a write section.
 */
static __always_inline bool vpmu_steady_ran(struct vpmu_account *account,
					    struct vpmu_shadow *shadow,
					    unsigned int id,
					    const struct vpmu_look *look,
					    unsigned int how, const u64 *exits)
{
	struct vpmu_event_history *row = shadow->steady;
	bool agrees;

	if ((how & VPMU_LOOK_WRITTEN) ||
	    (VPMU_CAN_BE_IMPAIRED && unlikely(account->wrong_core)))
		return false;
	raw_write_seqcount_begin(&account->history.seq);
	agrees = vpmu_steady_count(shadow, look);
	if (likely(agrees)) {
		shadow->value = look->value;
		shadow->count = how & VPMU_LOOK_PAUSING ? 0 : look->count;
		shadow->enables = look->enables;
	}
	if (likely(agrees) && look->enables != VPMU_ENABLED) {
		u64 ns = vpmu_steady_switch(account, shadow, id, *exits);

		row->last_ns = account->tick_ns;
		row->enabled_ns += ns;
		row->running_ns += ns;
	}
	raw_write_seqcount_end(&account->history.seq);
	return agrees;
}

static __always_inline bool
vpmu_steady_stood(struct vpmu_account *account, struct vpmu_shadow *shadow,
		  unsigned int id, const struct vpmu_look *look,
		  unsigned int how, const u64 *exits)
{
	if (unlikely(READ_ONCE(shadow->overflows) != shadow->overflows_booked))
		return false;
	if (how & VPMU_LOOK_WRITTEN) {
		vpmu_shadow_written(shadow, false,
				    ~look->value & vpmu_wrap_mask(look));
		shadow->value = look->value;
	} else if (unlikely(look->value - look->emulated != shadow->value)) {
		return false;
	}
	shadow->count = how & VPMU_LOOK_PAUSING ? 0 : look->count;
	shadow->enables = look->enables;
	if (look->enables == VPMU_ENABLED)
		vpmu_steady_switch(account, shadow, id, *exits);
	return true;
}

static __always_inline bool vpmu_steady_settle(struct vpmu_account *account,
					       unsigned int id,
					       const struct vpmu_look *look,
					       unsigned int how,
					       const u64 *exits)
{
	struct vpmu_shadow *shadow = vpmu_shadow(account, id);

	if (!vpmu_is_steady(shadow, look))
		return false;
	if (shadow->enables == VPMU_ENABLED)
		return vpmu_steady_ran(account, shadow, id, look, how, exits);
	return vpmu_steady_stood(account, shadow, id, look, how, exits);
}

#endif /* VPMU_STEADY_H */
