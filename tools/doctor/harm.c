// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "doctor/advice.h"
#include "doctor/harm.h"
#include "events/identify.h"

/* Guests choose their events, so a VM can have any number. */
#define MAX_HARMS 256
#define MAX_HARMS_SHOWN 4
#define MAX_NAMES 3
/* A share that looks harmless, of an event that was enabled far beyond its losses. */
#define SMALL_PERCENT 1
#define DILUTION 10

#define RINGS (VPMU_HISTORY_USER | VPMU_HISTORY_KERNEL)
#define KEY_FLAGS (RINGS | VPMU_HISTORY_POOLED)

static bool is_of_event(const struct harm *harm,
			const struct vpmu_event_history *event)
{
	return harm->config == event->config &&
	       harm->config1 == event->config1 &&
	       harm->flags == (event->flags & KEY_FLAGS);
}

static enum harm_kind kind_of(const struct vpmu_loss *loss)
{
	if (loss->unit == VPMU_UNIT_NS)
		return HARM_UNCOUNTED;
	if (loss->unit != VPMU_UNIT_OVERFLOWS)
		return loss->flags & VPMU_LOSS_GAINED ? HARM_TOO_HIGH :
							HARM_TOO_LOW;
	if (loss->cause != VPMU_CAUSE_OVERFLOW_FALSE)
		return HARM_OVERFLOW_MISSED;
	return loss->flags & VPMU_LOSS_CARRY ? HARM_TOO_HIGH :
					       HARM_OVERFLOW_FALSE;
}

struct harm *harm_add(struct finding *finding, const struct loss_facts *facts)
{
	static const struct vpmu_event_history pool = {
		.flags = VPMU_HISTORY_POOLED,
	};
	const struct vpmu_event_history *event = facts->event;
	enum harm_kind kind = kind_of(facts->loss);
	bool carried = kind == HARM_TOO_HIGH &&
		       facts->loss->unit == VPMU_UNIT_OVERFLOWS;
	struct harm *found = NULL;

	for_each(harm, finding->harms, finding->nr_harms)
		if (harm->kind == kind &&
		    (is_of_event(harm, event) ||
		     (!found && harm >= finding->harms + MAX_HARMS)))
			found = harm;
	if (!found) {
		if (finding->nr_harms >= MAX_HARMS)
			event = &pool;
		found = ARRAY_APPEND(finding->harms, finding->nr_harms);
		found->config = event->config;
		found->config1 = event->config1;
		found->flags = event->flags & KEY_FLAGS;
		found->kind = kind;
	}
	found->amount += facts->loss->amount << (carried ? 32 : 0);
	found->span_ns += facts->loss->last_ns - facts->loss->first_ns;
	found->counters |= facts->event->counters;
	return found;
}

static char *name_event(const struct context *ctx, const struct harm *harm)
{
	if (harm->flags & VPMU_HISTORY_POOLED)
		return xstrdup("other events");
	return xstrdup(history_event_name(ctx->cpu, harm->config, harm->config1,
					  harm->flags)
			       .s);
}

static double percent_of(u64 part, u64 whole)
{
	return part >= whole ? 100 : 100.0 * (double)part / (double)whole;
}

double harm_percent(const struct harm *harm)
{
	if (harm->kind != HARM_UNCOUNTED || !harm->enabled_ns)
		return -1;
	return percent_of(harm->amount, harm->enabled_ns);
}

struct long_text harm_peak_text(const struct harm *harm)
{
	struct long_text text = {};
	double percent = harm_percent(harm);

	if (percent >= 0 && percent < SMALL_PERCENT &&
	    harm->span_ns < harm->enabled_ns / DILUTION)
		LONG_TEXT_ADD(
			text, "", "%s for %s",
			percent_text(percent_of(harm->amount, harm->span_ns)).s,
			text_duration(harm->span_ns).s);
	return text;
}

static int worst_first(const void *first, const void *second)
{
	const struct harm *a = first, *b = second;

	return COMPARE(a->kind, b->kind)			 ?:
		       COMPARE(harm_percent(b), harm_percent(a)) ?:
		       COMPARE(b->amount, a->amount)		 ?:
		       strcmp(a->event, b->event);
}

void harms_complete(const struct context *ctx, struct finding *finding)
{
	for_each(harm, finding->harms, finding->nr_harms) {
		harm->event = name_event(ctx, harm);
		/* The pool has losses of events whose time is elsewhere. */
		if (harm->flags & VPMU_HISTORY_POOLED)
			continue;
		for_each_vcpu(vcpu, ctx->vm)
			for_each(event, vcpu->events, vcpu->nr_events) {
				if (!is_of_event(harm, event))
					continue;
				harm->enabled_ns += event->enabled_ns;
				harm->interrupts += event->interrupts;
			}
	}
	qsort(finding->harms, finding->nr_harms, sizeof(*finding->harms),
	      worst_first);
}

/* A loss is never rounded to nothing, nor a partial one to everything. */
struct short_text percent_text(double percent)
{
	struct short_text text = { "under 0.1%" };

	if (percent > 99 && percent < 100)
		percent = 99;
	if (percent >= 0.1)
		snprintf(text.s, sizeof(text.s), "%.*f%%", percent < 1,
			 percent);
	return text;
}

static struct long_text amount_text(enum harm_kind kind, u64 amount)
{
	struct long_text text = {};

	if (kind == HARM_UNCOUNTED)
		LONG_TEXT_ADD(text, "", "went uncounted for %s",
			      text_duration(amount).s);
	else if (kind == HARM_TOO_HIGH || kind == HARM_TOO_LOW)
		LONG_TEXT_ADD(text, "", "became too %s by %s",
			      kind == HARM_TOO_HIGH ? "high" : "low",
			      text_count(amount).s);
	else
		LONG_TEXT_ADD(text, "", "had %s %s overflow%s",
			      text_count(amount).s,
			      kind == HARM_OVERFLOW_FALSE ? "false" :
							    "late or missing",
			      plural(amount));
	return text;
}

static struct long_text size_text(const struct harm *harms, size_t count)
{
	double most = harm_percent(harms);
	double least = harm_percent(&harms[count - 1]);
	struct long_text text = {};
	u64 amount = 0;

	if (harms->kind != harms[count - 1].kind)
		return (struct long_text){ "went wrong" };
	for_each(harm, harms, count)
		amount += harm->amount;
	if (most < 0)
		return amount_text(harms->kind, amount);
	if (least == 100)
		return (struct long_text){ "counted nothing" };
	LONG_TEXT_ADD(text, "", "went uncounted for %s%s of the time",
		      most - least >= 1 && most >= 0.1 ? "up to " : "",
		      percent_text(most).s);
	return text;
}

struct long_text harms_summary(const struct finding *finding)
{
	size_t count = finding->nr_harms;
	size_t named = count > MAX_NAMES ? MAX_NAMES - 1 : count;
	struct long_text text = {};

	for (size_t i = 0; i < named; i++)
		LONG_TEXT_ADD(text, i + 1 == count ? " and " : ", ", "%.120s",
			      finding->harms[i].event);
	if (named < count)
		LONG_TEXT_ADD(text, " and ", "%zu more events", count - named);
	LONG_TEXT_ADD(text, " ", "%s", size_text(finding->harms, count).s);
	return text;
}

static struct long_text counters_text(const struct context *ctx, u64 counters)
{
	struct long_text names = {}, text = {};

	for (u64 rest = counters; rest; rest &= rest - 1)
		LONG_TEXT_ADD(names, ", ", "%s",
			      counter_name(ctx->arch, __builtin_ctzll(rest)).s);
	if (counters)
		LONG_TEXT_ADD(text, "", ", on counter%s %s",
			      plural(__builtin_popcountll(counters)), names.s);
	return text;
}

void show_harms(const struct context *ctx, struct finding *finding)
{
	size_t count = finding->nr_harms;
	size_t shown = count > MAX_HARMS_SHOWN ? MAX_HARMS_SHOWN - 1 : count;

	for_each(harm, finding->harms, shown) {
		struct long_text size = amount_text(harm->kind, harm->amount);
		struct long_text peak = harm_peak_text(harm);

		if (harm_percent(harm) >= 0)
			LONG_TEXT_ADD(size, " ", "of %s (%s%s%s)",
				      text_duration(harm->enabled_ns).s,
				      percent_text(harm_percent(harm)).s,
				      peak.s[0] ? ", but " : "", peak.s);
		add_evidence(finding, "event", "%s %s%s", harm->event, size.s,
			     counters_text(ctx, harm->counters).s);
	}
	if (shown < count)
		add_evidence(finding, "event",
			     "%zu more, which 'vpmu history %s' lists",
			     count - shown, vm_argument(ctx).s);
}
