// SPDX-License-Identifier: GPL-2.0
/* Records other than register accesses. */
#include <linux/perf_event.h>

#include "record/record.h"

#define CREATE_TRACE_POINTS
#include "record/trace.h"

void vpmu_trace_access(struct vpmu_recorder *rec, struct vpmu_record record)
{
	trace_vpmu_access(rec, &record);
}

static void append(struct vpmu_recorder *rec, struct vpmu_record *record)
{
	record->time_ns = ktime_get_mono_fast_ns();
	vpmu_log_append(&rec->log, record);
}

void vpmu_record_event(struct vpmu_recorder *rec, unsigned int id,
		       const struct perf_event_attr *attr, int error)
{
	struct vpmu_vcpu_totals *totals = &rec->totals;
	struct vpmu_counter_totals *counter = vpmu_totals_counter(totals, id);
	struct vpmu_record record = {
		.type = error ? VPMU_RECORD_EVENT_FAILED :
				VPMU_RECORD_EVENT_CREATED,
		.counter = id,
		.config = attr->config,
		.config1 = attr->config1,
		.error = error,
	};

	append(rec, &record);
	raw_write_seqcount_begin(&totals->seq);
	if (error) {
		counter->create_failures++;
		counter->create_error = error;
		counter->create_error_ns = record.time_ns;
	} else {
		counter->events_created++;
		counter->created_ns = record.time_ns;
	}
	raw_write_seqcount_end(&totals->seq);
	trace_vpmu_event(rec, &record);
}

void vpmu_record_overflow(struct vpmu_recorder *rec, unsigned int id, s64 past)
{
	struct vpmu_counter_totals *counter;
	struct vpmu_record record = {
		.type = VPMU_RECORD_OVERFLOW,
		.counter = id,
	};

	/* A counter has one event, so it cannot overflow twice at once. */
	counter = vpmu_totals_counter(&rec->totals, id);
	WRITE_ONCE(counter->overflows, counter->overflows + 1);
	vpmu_account_overflow(&rec->account, id, past);
	append(rec, &record);
	trace_vpmu_overflow(rec, &record);
}

void vpmu_record_interrupt(struct vpmu_recorder *rec,
			   enum vpmu_record_type type, unsigned int id)
{
	struct vpmu_record record = { .type = type, .counter = id };
	struct vpmu_vcpu_totals *totals = &rec->totals;

	append(rec, &record);
	if (type == VPMU_RECORD_INTERRUPT_LOST ||
	    type == VPMU_RECORD_INTERRUPT_MASKED) {
		WRITE_ONCE(totals->interrupt_lost_ns, record.time_ns);
		atomic64_inc(&totals->interrupts_lost);
	} else {
		WRITE_ONCE(totals->interrupt_ns, record.time_ns);
		atomic64_inc(&totals->interrupts);
	}
	trace_vpmu_interrupt(rec, &record);
}

/* A reset takes several steps, and a vCPU that has not run needs none. */
void vpmu_record_reset(struct vpmu_recorder *rec, u64 exits)
{
	struct vpmu_vcpu_totals *totals = &rec->totals;
	struct vpmu_record record = {
		.type = VPMU_RECORD_RESET,
		.counter = VPMU_COUNTER_ID_NONE,
	};

	if (exits == totals->exits_at_reset)
		return;
	totals->exits_at_reset = exits;
	append(rec, &record);
	WRITE_ONCE(totals->reset_ns, record.time_ns);
	WRITE_ONCE(totals->resets, totals->resets + 1);
	trace_vpmu_reset(rec, &record);
}
