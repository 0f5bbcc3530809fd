// SPDX-License-Identifier: GPL-2.0
/* How doctor judges and words the module's account, on constructed models. */
#include <time.h>

#include "arch/defects.h"
#include "doctor_model.h"
#include "model/select.h"
#include "util/file.h"

#define PERCENT (10 * NSEC_PER_SEC / 100)

static void held_by(u32 kind, s32 pid, const char *comm)
{
	struct vpmu_holder *holder =
		ARRAY_APPEND(vcpu->holders, vcpu->nr_holders);

	*holder = (struct vpmu_holder){ kind, pid, AGO(35) };
	TEXT_COPY(holder->comm, comm);
}

TEST(one_cause_is_one_finding_with_its_size_time_and_holders)
{
	static const u64 codes[] = { 0x3c, 0xc0, 0xc4, 0xc5 };

	setenv("TZ", "UTC", 1);
	tzset();
	healthy(VPMU_VENDOR_INTEL);
	model.host.nmi_watchdog = 1;
	for (u32 id = 1; id <= 2; id++) {
		add_vcpu(id);
		for_each(code, codes, ARRAY_SIZE(codes))
			lose(used(*code), VPMU_CAUSE_STOLEN, id * 10 * PERCENT);
		held_by(VPMU_HOLDER_KERNEL, 0, "");
	}
	CHECK_STR(found(), "nmi-watchdog//note counter-stolen//fault");
	CHECK(!diagnosis_needs_holders(&diagnosis));
	CHECK_CONTAINS(
		printed_as(0, false),
		"1 fault in web1 (pid 4121): counts were about 15% too low.\n\n"
		"web1 (pid 4121), vCPUs 1-2: branch-misses, branches and 2 more events went uncounted for 15% of the time");
	/* The model's time of day is 22:13:20. */
	CHECK_CONTAINS(
		printed(),
		"from 2023-11-14 22:12:45 to 2023-11-14 22:12:50; 8 times\n");
	CHECK_CONTAINS(printed(), " the NMI watchdog\n");
	CHECK_CONTAINS(diagnosis.findings[1].fixes->text, "nmi_watchdog=0");

	held_by(VPMU_HOLDER_PROCESS, 77, "perf");
	found();
	CHECK_CONTAINS(printed(), " the NMI watchdog, perf (pid 77)\n");
	model_withhold_others(&model);
	found();
	CHECK_CONTAINS(printed(), " the NMI watchdog, a process (pid 77)\n");
	CHECK_STR(found_since(AGO(29)), "nmi-watchdog//note");
}

/* The guest's own NMI watchdog has counted cycles for hours. */
TEST(long_counting_does_not_hide_a_spoilt_measurement)
{
	healthy(VPMU_VENDOR_INTEL);
	lose(used(0x3c), VPMU_CAUSE_STOLEN, NSEC_PER_SEC);
	found();
	CHECK_CONTAINS(printed(), "counts were about 10% too low.\n");

	/* One second of the five between the first loss and the last. */
	vcpu->events->enabled_ns = 10000 * NSEC_PER_SEC;
	found();
	CHECK_CONTAINS(printed(),
		       "under 0.1% too low in all, but 20% for 5 s.\n");
	CHECK_CONTAINS(printed(), "(under 0.1%, but 20% for 5 s)");
}

TEST(health_is_not_claimed_for_a_past_without_a_history)
{
	healthy(VPMU_VENDOR_INTEL);
	vcpu->has_history = false;
	found();
	CHECK_CONTAINS(printed_as(0, false), "\nWithout a history, a loss");
}

TEST(a_loss_holds_while_it_goes_on_or_recurs)
{
	struct vpmu_loss *loss;

	healthy(VPMU_VENDOR_INTEL);
	loss = lose(used(0xc0), VPMU_CAUSE_STOLEN, PERCENT);
	vcpu->events->flags |= VPMU_HISTORY_ENABLED;
	CHECK_STR(found_since(AGO(1)), "");

	/* The vCPU has not run since, so it had no chance to do better. */
	loss->episodes = 100;
	CHECK_STR(found_since(AGO(1)), "counter-stolen//fault");
	vcpu->events->last_ns = AGO(28);
	CHECK_STR(found_since(AGO(1)), "");

	loss->flags = VPMU_LOSS_ONGOING;
	counter->state = VPMU_COUNTER_STATE_UNKNOWN;
	CHECK_STR(found_since(AGO(1)), "counter-stolen//fault");
	CHECK_EQ(diagnosis.chains[0].links[LINK_HARDWARE], LINK_BROKEN);
	CHECK_EQ(works("instructions"), ANSWER_NO);
	CHECK_EQ(works("branches"), ANSWER_YES);

	vm->info.flags = VPMU_VM_DEAD;
	CHECK_STR(found(), "counter-stolen//fault");
	CHECK_EQ(diagnosis.findings[0].holds, ANSWER_NO);
}

TEST(late_samples_are_a_fault_once_they_show_in_a_profile)
{
	struct vpmu_loss *loss;

	healthy(VPMU_VENDOR_AMD);
	loss = lose(used(0x76), VPMU_CAUSE_OVERFLOW_MISSED, 25);
	loss->flags = VPMU_LOSS_AFTER_WRITE;
	vcpu->events->interrupts = 10000;
	CHECK_STR(found(), "kvm-defect/late-overflow/note");
	loss->amount = 26;
	CHECK_STR(found(), "kvm-defect/late-overflow/fault");

	/* Nothing says that this one ever came. */
	loss->amount = 1;
	loss->flags = 0;
	CHECK_STR(found(), "cause-unknown/overflow/fault");
}

TEST(a_state_that_has_cost_nothing_is_no_fault)
{
	healthy(VPMU_VENDOR_INTEL);
	used(0xc0);
	counter->state = VPMU_COUNTER_STATE_STOLEN;
	CHECK_STR(found(), "counter-stolen//note");
	counter->state = VPMU_COUNTER_STATE_FILTERED;
	CHECK_STR(found(), "event-filtered/filter/note");
	counter->state = VPMU_COUNTER_STATE_COUNTING;
	counter->event.state = VPMU_EVENT_STATE_EXITED;
	CHECK_STR(found(), "wrong-thread/exited/note");
	vm->info.flags = VPMU_VM_DEAD;
	CHECK_STR(found(), "");
	vcpu->has_history = false;
	CHECK_STR(found(), "");
}

TEST(a_snapshot_that_was_never_taken_is_not_a_missing_pmu)
{
	healthy(VPMU_VENDOR_INTEL);
	vcpu->pmu = (struct vpmu_pmu){};
	CHECK_STR(found(), "not-observed/no-snapshot/note");
	CHECK_EQ(works("cycles"), ANSWER_CANNOT_TELL);
	lose(used(0xc0), VPMU_CAUSE_OTHER_THREAD, PERCENT);
	CHECK_STR(found(),
		  "wrong-thread/other/fault not-observed/no-snapshot/note");
}

TEST(each_loss_gets_its_cause_or_says_that_it_has_none)
{
	static const struct example {
		u32 vendor;
		const char *kernel;
		u8 cause;
		u32 flags;
		const char *found;
	} examples[] = {
#define X86(kernel, cause, flags, found) \
	{ VPMU_VENDOR_AMD, kernel, VPMU_CAUSE_##cause, flags, found "/fault" }
#define ARM(kernel, cause, flags, found)                              \
	{                                                             \
		VPMU_VENDOR_ARM64, kernel, VPMU_CAUSE_##cause, flags, \
			found "/fault"                                \
	}
		X86("7.3.0", UNKNOWN, 0, "cause-unknown/count"),
		X86("7.3.0", FILTERED, 0, "event-filtered/filter"),
		X86("7.3.0", REFUSED, 0, "event-create-failed/"),
		X86("7.3.0", VMM_STOPPED, 0, "vmm-overwrote/"),
		X86("6.12.9", VMM_ALTERED, VPMU_LOSS_GAINED, "vmm-overwrote/"),
		X86("7.3.0", FOREIGN, 0, "kvm-defect/shared-thread"),
		X86("7.3.0", OVERFLOW_MISSED, 0, "cause-unknown/overflow"),
		X86("7.3.0", OVERFLOW_MISSED, VPMU_LOSS_AFTER_WRITE,
		    "kvm-defect/late-overflow"),
		X86("7.3.0", OVERFLOW_FALSE, VPMU_LOSS_AFTER_WRITE,
		    "kvm-defect/overflow-after-write"),
		X86("6.1.0-37", OVERFLOW_FALSE, VPMU_LOSS_EMULATED,
		    "kvm-defect/emulated-overflow"),
		X86("6.12.0", OVERFLOW_FALSE, VPMU_LOSS_EMULATED,
		    "cause-unknown/overflow"),
		ARM("7.3.0", WRONG_CORE, 0, "wrong-core-type/"),
		ARM("7.3.0", USER_EXCLUDED, 0, "kvm-defect/user-mode-excluded"),
		ARM("7.3.0", OVERFLOW_MISSED, VPMU_LOSS_AFTER_WRITE,
		    "cause-unknown/overflow"),
		ARM("7.3.0", OVERFLOW_FALSE, VPMU_LOSS_AFTER_OVERFLOW,
		    "kvm-defect/second-overflow"),
		ARM("7.3.0", OVERFLOW_MISSED, VPMU_LOSS_NO_PERIOD,
		    "kvm-defect/no-period"),
		ARM("7.3.0", OVERFLOW_MISSED, VPMU_LOSS_RESIZED,
		    "kvm-defect/resized-counter"),
		ARM("6.1.0", OVERFLOW_MISSED, VPMU_LOSS_SHORT,
		    "kvm-defect/short-cycle-counter"),
		ARM("6.12.9", VMM_ALTERED, VPMU_LOSS_GAINED,
		    "kvm-defect/restore-too-high"),
		ARM("7.3.0", VMM_ALTERED, VPMU_LOSS_GAINED, "vmm-overwrote/"),
		ARM("6.12.9", VMM_ALTERED,
		    VPMU_LOSS_GAINED | VPMU_LOSS_LEFT_RUNNING,
		    "vmm-overwrote/"),
		ARM("7.3.0", OVERFLOW_FALSE,
		    VPMU_LOSS_AFTER_OVERFLOW | VPMU_LOSS_CARRY,
		    "kvm-defect/false-carry"),
	};

	for_each(example, &examples[0], ARRAY_SIZE(examples)) {
		healthy(example->vendor);
		TEXT_COPY(model.host.kernel, example->kernel);
		lose(used(0x11), example->cause, 1)->flags = example->flags;
		vcpu->events->counters = BIT_ULL(VPMU_COUNTER_ID_ARM64_CYCLES);
		CHECK_STR(found(), example->found);
	}
	CHECK_CONTAINS(printed(), "cycles became too high by 4,294,967,296");
	CHECK_CONTAINS(printed(), "drop long=1");
	CHECK_CONTAINS(printed(), "none up to Linux 7.3 is free of it");
}

TEST(a_backported_fix_outweighs_the_release_number)
{
	healthy(VPMU_VENDOR_ARM64);
	TEXT_COPY(model.host.kernel, "5.14.0-570.el9_6");
	lose(used(0x11), VPMU_CAUSE_VMM_ALTERED, 1)->flags = VPMU_LOSS_GAINED;
	CHECK_STR(found(), "kvm-defect/restore-too-high/fault");
	model.status.flags |= VPMU_STATUS_FIXED_RESTORE;
	CHECK_STR(found(), "vmm-overwrote//fault");
}

TEST(the_verdict_comes_first_and_notes_are_only_named)
{
	healthy(VPMU_VENDOR_INTEL);
	used(0xc0);
	model.host.nmi_watchdog = 1;
	vm->info.flags = VPMU_VM_PREEXISTING;
	found();
	CHECK_STR(
		printed_as(0, false),
		"No fault found in web1 (pid 4121).\n"
		"Not available in this guest: LLC-loads and other offcore events.\n"
		"Notes: nmi-watchdog (--verbose says more).\n"
		"If a count still looks wrong, run 'vpmu check' in the guest.\n");
	CHECK_CONTAINS(printed(), "sysctl kernel.nmi_watchdog=0");

	vcpu->pmu.flags = 0;
	vcpu->nr_regs = 0;
	found();
	CHECK(text_starts_with(printed_as(0, false),
			       "web1 (pid 4121), vCPU 0: the guest has no PMU"));
	CHECK_CONTAINS(printed_as(0, false), "-cpu host,pmu=on");
}

TEST(every_defect_is_documented)
{
	char *page = must(file_read("../../Documentation/kvm-defects.rst",
				    1 << 20, NULL));

	for_each(defect, &defects[0], NR_DEFECTS) {
		char *name = xasprintf("``%s``", defect->name);

		CHECK_CONTAINS(strstr(page, name) ?: "", name);
		free(name);
	}
	free(page);
}
