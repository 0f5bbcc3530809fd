/* SPDX-License-Identifier: GPL-2.0 */
#ifndef VPMU_TOTALS_H
#define VPMU_TOTALS_H

#include <linux/seqlock.h>
#include <linux/vpmu.h>

#include "arch_types.h"
#include "record/chunk.h"
#include "record/regs.h"

enum vpmu_access_kind {
	VPMU_GUEST_WRITE,
	VPMU_VMM_WRITE,
	VPMU_GUEST_READ,
};

struct vpmu_access_tag {
	u8 type;
	u8 origin;
	u8 outcome;
};

/* The part of struct vpmu_reg_totals that changes. */
struct vpmu_reg_counts {
	u64 outcomes[VPMU_MAX_OUTCOMES];
	struct {
		u64 time_ns;
		u64 value;
		u64 kept;
	} last_write, last_refused;
	struct vpmu_access_tag write_tag, refused_tag;
};

/*
 * A vCPU's totals. Accesses and backing events are made under the vCPU's mutex,
 * so @seq has one writer. What interrupts and readers write is outside @seq,
 * and is read a word at a time.
 */
struct vpmu_vcpu_totals {
	seqcount_t seq;
	DECLARE_CHUNKED(struct vpmu_reg_counts, regs, VPMU_MAX_REGS);
	struct vpmu_unset {
		u64 time_ns;
		u64 select;
		u32 reg;
	} unset[VPMU_MAX_UNSET]; /* by counter id */
	unsigned long stolen; /* by counter id: an episode is going on */

	atomic64_t interrupts;
	atomic64_t interrupts_lost;
	u64 interrupt_ns;
	u64 interrupt_lost_ns;
	u64 rdpmc;
	u64 rdpmc_faults;
	u64 rdpmc_counters;
	u64 rdpmc_fault_ns;
	u32 rdpmc_fault_index;
	u64 resets;
	u64 reset_ns;
	u64 exits_at_reset;
	u64 undone_counters;
	u64 undone_ns;
	DECLARE_CHUNKED(struct vpmu_counter_totals, counters,
			VPMU_MAX_COUNTERS);
};

static __always_inline struct vpmu_reg_counts *
vpmu_totals_reg(struct vpmu_vcpu_totals *totals, unsigned int slot)
{
	return vpmu_chunked(totals->regs, slot);
}

static inline struct vpmu_counter_totals *
vpmu_totals_counter(struct vpmu_vcpu_totals *totals, unsigned int id)
{
	return vpmu_chunked(totals->counters, vpmu_counter_index(id));
}

static __always_inline struct vpmu_access_tag
vpmu_access_tag(const struct vpmu_record *record)
{
	return (struct vpmu_access_tag){ record->type, record->origin,
					 record->outcome };
}

void vpmu_totals_set_refused(struct vpmu_vcpu_totals *totals, unsigned int slot,
			     struct vpmu_record record);

static __always_inline bool vpmu_outcome_refused(enum vpmu_outcome outcome)
{
	return outcome == VPMU_OUTCOME_BITS_DROPPED ||
	       outcome == VPMU_OUTCOME_FAULTED ||
	       outcome == VPMU_OUTCOME_DISCARDED;
}

/* With the vCPU's mutex held and preemption disabled. */
static __always_inline void
vpmu_totals_add_access(struct vpmu_vcpu_totals *totals, unsigned int slot,
		       const struct vpmu_record *record)
{
	struct vpmu_reg_counts *reg = vpmu_totals_reg(totals, slot);
	enum vpmu_access_kind kind = VPMU_GUEST_WRITE;

	if (record->type == VPMU_RECORD_READ)
		kind = VPMU_GUEST_READ;
	else if (record->origin == VPMU_ORIGIN_VMM)
		kind = VPMU_VMM_WRITE;

	raw_write_seqcount_begin(&totals->seq);
	if (vpmu_outcome_slot(kind, record->outcome) >= 0)
		reg->outcomes[vpmu_outcome_slot(kind, record->outcome)]++;
	if (kind == VPMU_GUEST_WRITE) {
		reg->last_write.time_ns = record->time_ns;
		reg->last_write.value = record->value;
		reg->last_write.kept = record->kept;
		reg->write_tag = vpmu_access_tag(record);
	}
	if (unlikely(vpmu_outcome_refused(record->outcome)))
		vpmu_totals_set_refused(totals, slot, *record);
	raw_write_seqcount_end(&totals->seq);
}

void __vpmu_totals_stolen(struct vpmu_vcpu_totals *totals, unsigned int id);

/* Any context. Call it only for a counter that should be counting. */
static __always_inline void
vpmu_totals_set_stolen(struct vpmu_vcpu_totals *totals, unsigned int id,
		       bool stolen)
{
	if (unlikely(stolen))
		__vpmu_totals_stolen(totals, id);
	else if (unlikely(test_bit(id, &totals->stolen)))
		clear_bit(id, &totals->stolen);
}

/* The last two return false for what has no history. */
void vpmu_totals_read(struct vpmu_vcpu_totals *totals, struct vpmu_totals *out);
bool vpmu_totals_read_counter(struct vpmu_vcpu_totals *totals,
			      unsigned int index,
			      struct vpmu_counter_totals *out);
bool vpmu_totals_read_reg(struct vpmu_vcpu_totals *totals,
			  const struct vpmu_reg *reg,
			  struct vpmu_reg_totals *out);

int vpmu_totals_alloc(struct vpmu_vcpu_totals *totals, gfp_t gfp);
void vpmu_totals_free(struct vpmu_vcpu_totals *totals);

#endif /* VPMU_TOTALS_H */
