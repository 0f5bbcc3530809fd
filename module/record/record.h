/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How probes report what they saw: each function updates the totals, the log
 * and the trace buffer. All need preemption disabled. All but those for
 * overflows and interrupts, which work in any context, need the vCPU's mutex.
 */
#ifndef VPMU_RECORD_H
#define VPMU_RECORD_H

#include <linux/ktime.h>

#include "record/recorder.h"
#include "record/trace.h"

/* Only for a caller that has seen that the trace event is off. */
static __always_inline void vpmu_log_access(struct vpmu_recorder *rec,
					    const struct vpmu_reg *reg,
					    struct vpmu_record *record)
{
	record->time_ns = ktime_get_mono_fast_ns();
	record->reg = reg->number;
	record->counter = reg->counter;
	vpmu_totals_add_access(&rec->totals, reg->slot, record);
	vpmu_log_append(&rec->log, record);
}

/* @record comes by value, so that the hot paths can keep it in registers. */
void vpmu_trace_access(struct vpmu_recorder *rec, struct vpmu_record record);

/* The caller sets the type, origin, outcome, value and kept of @record. */
static __always_inline void vpmu_record_access(struct vpmu_recorder *rec,
					       const struct vpmu_reg *reg,
					       struct vpmu_record *record)
{
	if (record->type == VPMU_RECORD_READ &&
	    !vpmu_outcome_refused(record->outcome)) {
		vpmu_totals_add_access(&rec->totals, reg->slot, record);
		return;
	}
	vpmu_log_access(rec, reg, record);
	if (trace_vpmu_access_enabled())
		vpmu_trace_access(rec, *record);
}

void vpmu_record_event(struct vpmu_recorder *rec, unsigned int id,
		       const struct perf_event_attr *attr, int error);
/* @past is how far the counter is beyond its wrap. */
void vpmu_record_overflow(struct vpmu_recorder *rec, unsigned int id, s64 past);
void vpmu_record_interrupt(struct vpmu_recorder *rec,
			   enum vpmu_record_type type, unsigned int id);
void vpmu_record_reset(struct vpmu_recorder *rec, u64 exits);

#endif /* VPMU_RECORD_H */
