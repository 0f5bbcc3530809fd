// SPDX-License-Identifier: GPL-2.0
/* What a vCPU's log would add up to, had it never been overwritten. */
#include <linux/ktime.h>

#include "record/totals.h"

/* An attempt to count matters more than cleaning up, probing or restoring. */
static unsigned int importance(struct vpmu_access_tag tag, u64 value)
{
	bool attempt = tag.type == VPMU_RECORD_WRITE && value;

	return 2 * (tag.origin != VPMU_ORIGIN_VMM) + attempt;
}

/* @record comes by value, so that the hot path can keep it in registers. */
void vpmu_totals_set_refused(struct vpmu_vcpu_totals *totals, unsigned int slot,
			     struct vpmu_record record)
{
	struct vpmu_reg_counts *reg = vpmu_totals_reg(totals, slot);
	struct vpmu_access_tag *tag = &reg->refused_tag;

	if (reg->last_refused.time_ns &&
	    importance(vpmu_access_tag(&record), record.value) <
		    importance(*tag, reg->last_refused.value))
		return;
	reg->last_refused.time_ns = record.time_ns;
	reg->last_refused.value = record.value;
	reg->last_refused.kept = record.kept;
	*tag = vpmu_access_tag(&record);
}

void __vpmu_totals_stolen(struct vpmu_vcpu_totals *totals, unsigned int id)
{
	struct vpmu_counter_totals *counter = vpmu_totals_counter(totals, id);

	WRITE_ONCE(counter->stolen_ns, ktime_get_mono_fast_ns());
	if (!test_and_set_bit(id, &totals->stolen))
		WRITE_ONCE(counter->stolen_episodes,
			   READ_ONCE(counter->stolen_episodes) + 1);
}

void vpmu_totals_read(struct vpmu_vcpu_totals *totals, struct vpmu_totals *out)
{
	*out = (struct vpmu_totals){
		.interrupts = atomic64_read(&totals->interrupts),
		.interrupt_ns = READ_ONCE(totals->interrupt_ns),
		.interrupts_lost = atomic64_read(&totals->interrupts_lost),
		.interrupt_lost_ns = READ_ONCE(totals->interrupt_lost_ns),
		.rdpmc = READ_ONCE(totals->rdpmc),
		.rdpmc_faults = READ_ONCE(totals->rdpmc_faults),
		.rdpmc_counters = READ_ONCE(totals->rdpmc_counters),
		.rdpmc_fault_ns = READ_ONCE(totals->rdpmc_fault_ns),
		.rdpmc_fault_index = READ_ONCE(totals->rdpmc_fault_index),
		.resets = READ_ONCE(totals->resets),
		.reset_ns = READ_ONCE(totals->reset_ns),
		.undone_counters = READ_ONCE(totals->undone_counters),
		.undone_ns = READ_ONCE(totals->undone_ns),
	};
}

bool vpmu_totals_read_counter(struct vpmu_vcpu_totals *totals,
			      unsigned int index,
			      struct vpmu_counter_totals *out)
{
	struct vpmu_counter_totals *counter =
		vpmu_chunked(totals->counters, index);
	unsigned int seq;

	do {
		seq = raw_read_seqcount_begin(&totals->seq);
		/* The copy may go byte by byte, so what @seq does not guard is read again. */
		*out = data_race(*counter);
		out->overflows = READ_ONCE(counter->overflows);
		out->stolen_episodes = READ_ONCE(counter->stolen_episodes);
		out->stolen_ns = READ_ONCE(counter->stolen_ns);
	} while (read_seqcount_retry(&totals->seq, seq));

	if (!memchr_inv(out, 0, sizeof(*out)))
		return false;
	out->id = vpmu_counter_id(index);
	return true;
}

static void read_outcomes(const struct vpmu_reg_counts *reg,
			  enum vpmu_access_kind kind, u64 out[VPMU_NR_OUTCOMES])
{
	int outcome, slot;

	for (outcome = 0; outcome < VPMU_NR_OUTCOMES; outcome++) {
		slot = vpmu_outcome_slot(kind, outcome);
		out[outcome] = slot < 0 ? 0 : reg->outcomes[slot];
	}
}

#define JOIN_ACCESS(numbers, tag)             \
	((struct vpmu_access){                \
		.time_ns = (numbers).time_ns, \
		.value = (numbers).value,     \
		.kept = (numbers).kept,       \
		.type = (tag).type,           \
		.origin = (tag).origin,       \
		.outcome = (tag).outcome,     \
	})

bool vpmu_totals_read_reg(struct vpmu_vcpu_totals *totals,
			  const struct vpmu_reg *reg,
			  struct vpmu_reg_totals *out)
{
	struct vpmu_unset unset = {};
	struct vpmu_reg_counts copy;
	unsigned int seq;

	do {
		seq = raw_read_seqcount_begin(&totals->seq);
		copy = *vpmu_totals_reg(totals, reg->slot);
		if (reg->counter < VPMU_MAX_UNSET)
			unset = totals->unset[reg->counter];
	} while (read_seqcount_retry(&totals->seq, seq));

	memset(out, 0, sizeof(*out));
	out->reg = reg->number;
	out->kind = reg->kind;
	out->counter = reg->counter;
	read_outcomes(&copy, VPMU_GUEST_WRITE, out->writes);
	read_outcomes(&copy, VPMU_GUEST_READ, out->reads);
	read_outcomes(&copy, VPMU_VMM_WRITE, out->vmm_writes);
	out->last_write = JOIN_ACCESS(copy.last_write, copy.write_tag);
	out->last_refused = JOIN_ACCESS(copy.last_refused, copy.refused_tag);
	if (unset.reg == reg->number) {
		out->unset_ns = unset.time_ns;
		out->unset_select = unset.select;
	}
	return memchr_inv(&copy, 0, sizeof(copy));
}

/* Call vpmu_totals_free() after a failure too. */
int vpmu_totals_alloc(struct vpmu_vcpu_totals *totals, gfp_t gfp)
{
	seqcount_init(&totals->seq);
	return vpmu_chunked_alloc(totals->regs, vpmu_nr_regs(), gfp) ?:
		       vpmu_chunked_alloc(totals->counters, VPMU_MAX_COUNTERS,
					  gfp);
}

void vpmu_totals_free(struct vpmu_vcpu_totals *totals)
{
	vpmu_chunked_free(totals->regs);
	vpmu_chunked_free(totals->counters);
}
