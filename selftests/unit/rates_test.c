// SPDX-License-Identifier: GPL-2.0
/* Rates, against a simulated counter whose true count is known. */
#include "harness.h"
#include "measure/usage.h"

/* A vCPU with one counter, at one moment. */
struct moment {
	struct vpmu_counter counter;
	struct vpmu_counter_totals history;
	struct vpmu_reg_totals reg;
};

static struct vcpu vcpu_at(struct moment *moment, u64 seconds)
{
	moment->reg.kind = VPMU_REG_COUNTER;
	return (struct vcpu){
		.pmu.time_ns = seconds * NSEC_PER_SEC,
		.counters = &moment->counter,
		.nr_counters = 1,
		.counter_totals = &moment->history,
		.nr_counter_totals = 1,
		.regs = &moment->reg,
		.nr_regs = 1,
	};
}

/* Over two seconds. */
static struct rate rate_between(struct moment from, struct moment to)
{
	struct vcpu before = vcpu_at(&from, 5), now = vcpu_at(&to, 7);

	return counter_rate(&before, &now, &to.counter);
}

static void guest_writes(struct moment *moment, u64 value)
{
	value &= counter_mask(&moment->counter);
	moment->counter.value = value;
	moment->reg.last_write = (struct vpmu_access){ 1, value, value };
	moment->reg.writes[VPMU_OUTCOME_ACCEPTED]++;
}

/* With a @period, the guest loads it again after each overflow. */
static void count(struct moment *moment, u64 events, u64 period)
{
	u64 mask = counter_mask(&moment->counter);

	while (events > mask - moment->counter.value) {
		events -= mask - moment->counter.value + 1;
		moment->history.overflows++;
		moment->counter.value = 0;
		if (period)
			guest_writes(moment, -period);
	}
	moment->counter.value += events;
}

static u8 any_width(void)
{
	static const u8 widths[] = { 32, 48, 64 };

	return widths[test_random_below(ARRAY_SIZE(widths))];
}

TEST(a_free_running_counter_is_exact_across_overflows)
{
	for (int round = 0; round < 2000; round++) {
		struct moment from = { .counter.width = any_width() }, to;
		u64 events = test_random_below(BIT_ULL(34));
		struct rate rate;

		guest_writes(&from, -test_random_below(BIT_ULL(35)));
		to = from;
		count(&to, events, 0);
		rate = rate_between(from, to);
		CHECK(rate.known && !rate.estimated);
		CHECK_EQ((u64)(rate.per_second * 2 + 0.5), events);
	}
}

TEST(a_sampling_counter_is_estimated_from_its_period)
{
	for (int round = 0; round < 2000; round++) {
		struct moment from = { .counter.width = any_width() }, to;
		u64 period = 1000 + test_random_below(1000000);
		u64 events = period + test_random_below(100 * period);
		struct rate rate;

		guest_writes(&from, -period);
		count(&from, test_random_below(3 * period), period);
		to = from;
		count(&to, events, period);
		rate = rate_between(from, to);
		CHECK(rate.known && rate.estimated);
		CHECK_EQ((u64)(rate.per_second * 2 + 0.5), events);
	}
}

TEST(a_counter_that_is_resumed_keeps_its_rate)
{
	struct moment from = { .counter = { .width = 48, .value = 1000 } };
	struct moment to = from;

	count(&to, 300, 0);
	guest_writes(&to, to.counter.value);
	count(&to, 700, 0);
	CHECK_EQ((u64)rate_between(from, to).per_second, 500);
}

TEST(no_rate_is_made_up)
{
	struct moment from = { .counter = { .width = 48, .value = 1000 } };
	struct moment cleared = from, unseen = from, taken = from, other = from;
	struct vcpu vcpu = vcpu_at(&from, 5);

	guest_writes(&cleared, 0);
	count(&cleared, 5000, 0);
	CHECK(!rate_between(from, cleared).known);

	unseen.counter.value = 10;
	CHECK(!rate_between(from, unseen).known);

	/* It sampled for a while, and then perf stat took it over. */
	guest_writes(&taken, -1000);
	count(&taken, 5000, 1000);
	guest_writes(&taken, BIT_ULL(47) + 1);
	CHECK(!rate_between(from, taken).known);

	other.counter.select = 0xc4;
	CHECK(!rate_between(from, other).known);

	CHECK(!counter_rate(NULL, &vcpu, &from.counter).known);
	CHECK(!counter_rate(&vcpu, &vcpu, &from.counter).known);
}

TEST(a_count_since_arming_is_given_only_if_it_is_sure)
{
	struct moment moment = { .counter = { .id = 1, .width = 48 },
				 .reg.counter = 1 };
	struct vpmu_event_history row = { .counters = 0x2, .counted = 700 };
	const struct model model = { .host.vendor = VPMU_VENDOR_INTEL };
	struct vcpu vcpu = vcpu_at(&moment, 5);
	const struct vm vm = {};
	u64 counted;

#define SINCE_ARMED() \
	counter_since_armed(&model, &vm, &vcpu, &moment.counter, &counted)
	vcpu.has_history = true;
	vcpu.events = &row;
	vcpu.nr_events = 1;
	guest_writes(&moment, -500);
	count(&moment, 700, 0);
	CHECK(SINCE_ARMED());
	CHECK_EQ(counted, 700);

	/* The VMM has moved it. */
	moment.counter.value += 500;
	CHECK(!SINCE_ARMED());
	moment.counter.value -= 500;
	vcpu.totals.reset_ns = 2;
	CHECK(!SINCE_ARMED());
	vcpu.totals.reset_ns = 0;
	vcpu.pmu.unseen = VPMU_UNSEEN_COUNTERS;
	CHECK(!SINCE_ARMED());
}

TEST(exits_are_the_guests_accesses)
{
	struct moment from = {}, to = {};
	/* A throttled vCPU's snapshots may be of any age. */
	struct vcpu vcpus[] = { vcpu_at(&from, 1), vcpu_at(&to, 1) };
	struct vm vms[] = { { .vcpus = &vcpus[0], .nr_vcpus = 1 },
			    { .vcpus = &vcpus[1], .nr_vcpus = 1 } };
	struct model before = { NSEC_PER_SEC, .vms = &vms[0], .nr_vms = 1 };
	struct model now = { 3 * NSEC_PER_SEC, .vms = &vms[1], .nr_vms = 1 };
	struct vcpu_usage usage;

	to.reg.writes[VPMU_OUTCOME_FAULTED] = 2;
	to.reg.reads[VPMU_OUTCOME_ACCEPTED] = 4;
	to.reg.vmm_writes[VPMU_OUTCOME_ACCEPTED] = 100;
	vcpus[1].totals.rdpmc = 8;
	vcpus[1].totals.interrupts = 6;
	usage = vcpu_usage_of(&before, &now, &vms[1], &vcpus[1]);
	CHECK_EQ((u64)usage.sum.exits.per_second, 7);
	CHECK_EQ((u64)usage.sum.interrupts.per_second, 3);
	vcpu_usage_free(&usage);
}

/* Of a second in which a 32-bit counter counts @events, with that period. */
static enum activity activity_with(u64 events, u64 period)
{
	struct moment from = { .counter = {
				       .state = VPMU_COUNTER_STATE_COUNTING,
				       .width = 32,
			       } };
	struct vpmu_event_history rows[2] = { { .config = 0x3c },
					      { .config = 0x3c } };
	struct vcpu vcpus[] = { vcpu_at(&from, 1), vcpu_at(&from, 2) };
	struct vm vms[] = { { .vcpus = &vcpus[0], .nr_vcpus = 1 },
			    { .vcpus = &vcpus[1], .nr_vcpus = 1 } };
	struct model before = { NSEC_PER_SEC, .vms = &vms[0], .nr_vms = 1 };
	struct model now = { 2 * NSEC_PER_SEC, .vms = &vms[1], .nr_vms = 1 };
	struct vcpu_usage usage;

	for (int i = 0; i < 2; i++) {
		vcpus[i].pmu.flags = VPMU_PMU_PRESENT;
		vcpus[i].has_history = true;
		vcpus[i].events = &rows[i];
		vcpus[i].nr_events = 1;
	}
	rows[1].enabled_ns = rows[1].running_ns = NSEC_PER_SEC;
	rows[1].counted = events;
	vcpus[1].totals.interrupts = events / period + 1;
	usage = vcpu_usage_of(&before, &now, &vms[1], &vcpus[1]);
	vcpu_usage_free(&usage);
	return usage.sum.activity;
}

TEST(wraps_in_an_interval_are_not_samples)
{
	CHECK_EQ(activity_with(9000000000, INT32_MAX), ACTIVITY_COUNTING);
	/* Two wraps lie within the interval, and one was due when it began. */
	CHECK_EQ(activity_with(2200000000, LONG_PERIOD), ACTIVITY_COUNTING);
	CHECK_EQ(activity_with(1000, INT32_MAX), ACTIVITY_COUNTING);
	CHECK_EQ(activity_with(3000000000, 30000000), ACTIVITY_SAMPLING);
}
