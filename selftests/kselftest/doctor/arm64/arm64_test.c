// SPDX-License-Identifier: GPL-2.0
/* Findings that take arm64's registers to provoke. */
#include <linux/perf_event.h>
#include <sys/syscall.h>

#include "test.h"

#include "../consult.h"

#define PMEVTYPER_NSH BIT_ULL(27)
#define PMEVTYPER_MT BIT_ULL(25)

#define MAX_SAMPLE_RATE "/proc/sys/kernel/perf_event_max_sample_rate"
#define MAX_SAMPLING_TIME "/proc/sys/kernel/perf_cpu_time_max_percent"

TEST(no_vpmu)
{
	struct json_object *report;
	struct vcpu *without, *twin;

	REQUIRE_DOCTOR();
	without = new_vcpu(&(struct vm_config){ .no_pmu = true });
	twin = new_vcpu(NULL);
	vcpu_run(without);

	report = consult("");
	EXPECT_FINDING(report, without, "no-vpmu", "note/vcpu-feature/yes");
	EXPECT_SILENT(report, twin, "no-vpmu");

	ASSERT_FALSE(vcpu_write(without, PMCR_EL0, PMCR_E));
	EXPECT_FINDING(consult(""), without, "no-vpmu",
		       "fault/vcpu-feature/yes");
	report = consult("-e cycles");
	EXPECT_STREQ("no", answer(report, without, "cycles"));
	EXPECT_STREQ("yes", answer(report, twin, "cycles"));
}

static void turn_pmu_on(struct vcpu *vcpu)
{
	vcpu_set_reg(vcpu, PMCR_EL0, vcpu_get_reg(vcpu, PMCR_EL0) | PMCR_E);
}

/* As QEMU does. What the last write means depends on the kernel. */
static struct vcpu *restored_vcpu(bool writes_clearing_alias)
{
	struct vcpu *vcpu = new_vcpu(NULL);

	vcpu_set_reg(vcpu, PMEVTYPER_EL0(0),
		     pmu_select(EVENT_INSTRUCTIONS, COUNT_KERNEL));
	turn_pmu_on(vcpu);
	vcpu_set_reg(vcpu, PMCNTENSET_EL0, 1);
	if (writes_clearing_alias)
		vcpu_set_reg(vcpu, PMCNTENCLR_EL0, 1);
	return vcpu;
}

TEST(undone_restore_outlasts_the_log)
{
	struct json_object *report;
	struct vcpu *sick, *twin;

	REQUIRE_DOCTOR();
	sick = restored_vcpu(true);
	twin = restored_vcpu(false);
	ASSERT_EQ(1, vcpu_read(twin, PMCNTENSET_EL0));
	if (vcpu_read(sick, PMCNTENSET_EL0)) {
		EXPECT_SILENT(consult(""), sick, "vmm-overwrote");
		return;
	}
	EXPECT_FINDING(consult(""), sick, "vmm-overwrote",
		       "fault/restore-undone/yes");

	start_counting(sick, EVENT_INSTRUCTIONS, 0);
	ASSERT_GE(advance(sick), WORK);
	queue_repeat(sick, queue_write(sick, PMINTENCLR_EL1, 1),
		     vpmu_status().log_records);
	vcpu_run(sick);
	report = consult("");
	EXPECT_FINDING(report, sick, "vmm-overwrote",
		       "fault/restore-undone/no");
	EXPECT_SILENT(report, twin, "vmm-overwrote");
}

TEST(undone_restore_explains_only_its_own_counters)
{
	struct vcpu *vcpu;

	REQUIRE_DOCTOR();
	vcpu = restored_vcpu(true);
	queue_write(vcpu, PMEVTYPER_EL0(1),
		    pmu_select(EVENT_CYCLES, COUNT_KERNEL));
	queue_write(vcpu, PMEVCNTR_EL0(1), 0);
	queue_call(vcpu, guest_loop, ITERATIONS);
	ASSERT_EQ(0, vcpu_read(vcpu, PMEVCNTR_EL0(1)));
	EXPECT_FINDING(consult(""), vcpu, "counter-disabled", "fault//yes");
}

TEST(restore_after_a_reset_owes_nothing_to_the_last)
{
	struct vcpu *vcpu;

	REQUIRE_DOCTOR();
	vcpu = restored_vcpu(false);
	ASSERT_EQ(1, vcpu_read(vcpu, PMCNTENSET_EL0));
	/* The library then clears every enable, and only afterwards sets none. */
	vcpu->vm->config.prepare = turn_pmu_on;
	vcpu_reset(vcpu);
	ASSERT_EQ(0, vcpu_read(vcpu, PMCNTENSET_EL0));
	EXPECT_FINDING(consult(""), vcpu, "vmm-overwrote", "");
}

/* perf extends a 32-bit counter like this, and some PMUs are slow to tell. */
TEST(overflow_that_only_extends_a_count_may_be_late)
{
	const u64 period = BIT_ULL(30) + 1, beyond = BIT_ULL(25);
	struct pmu_switch sw;
	struct vcpu *vcpu;

	REQUIRE_DOCTOR();
	vcpu = new_vcpu(NULL);
	sw = queue_program(vcpu, 0, EVENT_INSTRUCTIONS, COUNT_KERNEL);
	queue_arm(vcpu, 0, period);
	queue_start(vcpu, sw);
	queue_call(vcpu, guest_loop, (period + beyond) / LOOP_INSNS);
	queue_stop(vcpu, sw);
	ASSERT_EQ(1, (u32)vcpu_read(vcpu, PMEVCNTR_EL0(0)) / beyond);
	ASSERT_EQ(1, vcpu_read(vcpu, PMOVSSET_EL0));
	EXPECT_SILENT(consult(""), vcpu, "cause-unknown");
}

TEST(globally_disabled)
{
	struct json_object *report;
	struct vcpu *sick, *twin;
	struct pmu_switch sw;

	REQUIRE_DOCTOR();
	sick = new_vcpu(NULL);
	sw = queue_program(sick, 0, EVENT_INSTRUCTIONS, COUNT_KERNEL);
	queue_write(sick, PMCR_EL0, 0);
	queue_start(sick, sw);
	ASSERT_EQ(0, advance(sick));
	twin = new_vcpu(NULL);
	start_counting(twin, EVENT_INSTRUCTIONS, 0);
	ASSERT_GE(advance(twin), WORK);

	report = consult("");
	EXPECT_FINDING(report, sick, "globally-disabled",
		       "fault/never-started/yes");
	EXPECT_CONTAINS(advice(report, sick, "globally-disabled"), "PMCR.E");
	EXPECT_SILENT(report, twin, "globally-disabled");
}

/* Linux sets NSH, which KVM may drop, for every event. */
TEST(bits_dropped)
{
	struct json_object *report;
	struct vcpu *sick, *twin;

	REQUIRE_DOCTOR();
	sick = new_vcpu(NULL);
	start_counting(sick, EVENT_INSTRUCTIONS | PMEVTYPER_MT, 0);
	ASSERT_FALSE(vcpu_read(sick, PMEVTYPER_EL0(0)) & PMEVTYPER_MT);
	twin = new_vcpu(NULL);
	start_counting(twin, EVENT_INSTRUCTIONS | PMEVTYPER_NSH, 0);

	report = consult("");
	EXPECT_FINDING(report, sick, "bits-dropped", "fault//yes");
	EXPECT_CONTAINS(advice(report, sick, "bits-dropped"),
			"mt (bit 25) needs");
	EXPECT_SILENT(report, twin, "bits-dropped");
}

/* A direct access to a register that the hardware lacks need not trap. */
TEST(counter_that_does_not_exist)
{
	struct vcpu *writer, *reader, *twin;
	struct json_object *report;
	unsigned int beyond;

	REQUIRE_DOCTOR();
	writer = new_vcpu(NULL);
	reader = new_vcpu(NULL);
	twin = new_vcpu(NULL);
	beyond = twin->pmu.nr_general;
	REQUIRE(beyond < CYCLE_COUNTER,
		"needs a counter number that the vPMU lacks");

	queue_write(writer, PMSELR_EL0, beyond);
	ASSERT_FALSE(vcpu_write(writer, PMXEVTYPER_EL0, EVENT_INSTRUCTIONS));
	queue_read_pmc(reader, beyond);
	vcpu_run(reader);
	ASSERT_EQ(1, reader->faults);
	queue_read_pmc(twin, beyond - 1);
	ASSERT_TRUE(vcpu_write(twin, PMXEVTYPER_EL0, EVENT_INSTRUCTIONS));

	report = consult("");
	EXPECT_FINDING(report, writer, "write-faulted",
		       "fault/no-such-counter/yes");
	EXPECT_FINDING(report, reader, "read-refused",
		       "note/no-such-counter/no");
	EXPECT_FINDING(report, twin, "write-faulted", "");
	EXPECT_FINDING(report, twin, "read-refused", "");
}

static void start_from_el0(u64 unused)
{
	guest_write(PMCNTENSET_EL0, 1);
}

TEST(write_from_el0_without_permission)
{
	struct json_object *report;
	struct vcpu *vcpus[2];

	REQUIRE_DOCTOR();
	for (int allowed = 0; allowed < 2; allowed++) {
		struct vcpu *vcpu = vcpus[allowed] = new_vcpu(NULL);

		queue_program(vcpu, 0, EVENT_INSTRUCTIONS, COUNT_KERNEL);
		queue_write(vcpu, PMUSERENR_EL0, allowed);
		queue_call_user(vcpu, start_from_el0, 0);
		vcpu_run(vcpu);
		ASSERT_EQ(!allowed, vcpu->faults);
	}

	report = consult("");
	EXPECT_FINDING(report, vcpus[0], "write-faulted",
		       "fault/user-access/yes");
	EXPECT_SILENT(report, vcpus[1], "write-faulted");
}

TEST(kvm_defect_wrong_ring)
{
	struct json_object *report;
	struct vcpu *vcpus[2];
	u64 counted[2];

	REQUIRE_DOCTOR();
	for (int kernel = 0; kernel < 2; kernel++) {
		struct vcpu *vcpu = vcpus[kernel] = new_vcpu(NULL);

		queue_start(vcpu,
			    queue_program(vcpu, 0, EVENT_SW_INCR,
					  kernel ? COUNT_KERNEL : COUNT_USER));
		queue_write(vcpu, PMSWINC_EL0, 1);
		counted[kernel] = vcpu_read(vcpu, PMEVCNTR_EL0(0));
	}
	ASSERT_EQ(1, counted[1]);

	report = consult("");
	EXPECT_FINDING(report, vcpus[0], "kvm-defect",
		       counted[0] ? "fault/wrong-ring/yes" : "");
	EXPECT_SILENT(report, vcpus[1], "kvm-defect");
}

TEST(counter_that_lands_on_zero_and_is_stopped)
{
	struct pmu_switch sw;
	struct vcpu *vcpu;

	REQUIRE_DOCTOR();
	vcpu = new_vcpu(NULL);
	sw = queue_program(vcpu, 0, EVENT_SW_INCR, COUNT_KERNEL);
	queue_arm(vcpu, 0, 1);
	queue_start(vcpu, sw);
	queue_write(vcpu, PMSWINC_EL0, 1);
	queue_write(vcpu, PMCR_EL0, 0);
	ASSERT_EQ(0, (u32)vcpu_read(vcpu, PMEVCNTR_EL0(0)));
	EXPECT_STREQ("", faults(consult(""), vcpu));
}

TEST(event_that_the_host_may_lack)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.config = PERF_COUNT_HW_BRANCH_MISSES,
	};
	struct vcpu *vcpu;
	int fd;

	REQUIRE_DOCTOR();
	fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
	vcpu = new_vcpu(NULL);
	EXPECT_FINDING(consult("-e branch-misses"), vcpu, "event-unsupported",
		       fd < 0 ? "fault/cpu/yes" : "");
	EXPECT_SILENT(consult("-e instructions"), vcpu, "not-observed");
}

/*
 * Returns whether the counter stands still after an overflow. The vCPU halts
 * then, for perf restarts a throttled event at its thread's next tick.
 */
static bool stops_at_overflow(struct vcpu *vcpu)
{
	struct pmu_switch sw = queue_program(vcpu, 0, EVENT_CYCLES,
					     COUNT_KERNEL | COUNT_INTERRUPT);
	struct op *before, *after;

	queue_handle_pmis(vcpu, 0, 0, 0);
	queue_arm(vcpu, 0, WORK);
	queue_start(vcpu, sw);
	queue_call(vcpu, guest_loop, 20 * ITERATIONS);
	before = queue_read(vcpu, PMEVCNTR_EL0(0));
	queue_call(vcpu, guest_loop, ITERATIONS);
	after = queue_read(vcpu, PMEVCNTR_EL0(0));
	queue_halt(vcpu);
	vcpu_start(vcpu);
	/* Polling would preempt the thread, which restarts the event too. */
	usleep(100 * 1000);
	vcpu_wait_halted(vcpu);
	return vcpu->pmis && before->value == after->value;
}

TEST(throttled)
{
	struct json_object *report = NULL;
	struct vcpu *sick = NULL, *twin;
	bool stops = false, ever_stopped = false;

	REQUIRE_DOCTOR();
	REQUIRE_DISRUPTIVE();
	twin = new_vcpu(NULL);
	ASSERT_FALSE(stops_at_overflow(twin));
	/* At 0 or 100, the rate cannot be set. */
	host_set(MAX_SAMPLING_TIME, "25");
	host_set(MAX_SAMPLE_RATE, "1");

	/* A tick may come before the halt, and hide that the kernel stops it. */
	for (int tries = 10; tries && !stops; tries--) {
		struct vcpu *vcpu = new_vcpu(NULL);
		bool stopped = stops_at_overflow(vcpu);
		struct json_object *answer = consult("");

		ever_stopped |= stopped;
		if (*findings(answer, vcpu, "counter-stolen")) {
			stops = stopped;
			report = answer;
			sick = vcpu;
		}
	}
	/* Each write makes a new backing event, so none overflows twice. */
	REQUIRE(sick || ever_stopped,
		"needs a kernel that throttles at an event's first overflow");
	ASSERT_NE(NULL, sick);
	EXPECT_FINDING(report, sick, "counter-stolen",
		       stops ? "fault/throttled/yes" : "note/throttled/yes");
	EXPECT_SILENT(report, twin, "counter-stolen");
}

TEST_HARNESS_MAIN
