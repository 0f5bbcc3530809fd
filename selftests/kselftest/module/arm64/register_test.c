// SPDX-License-Identifier: GPL-2.0
/* PMUv3's registers and its kinds of counter. */
#include <sys/ioctl.h>

#include "../common.h"

#define PMUSERENR_EN 0x1
#define PMUSERENR_ER 0x8

TEST(control_register)
{
	struct vcpu *vcpu = watched_vcpu(_metadata, NULL);

	start_counting(vcpu, 0, COUNT_USER);
	EXPECT_KEPT(ACCEPTED, GUEST_WRITE(PMCR_EL0, PMCR_LC));
	EXPECT_EQ(vcpu_read(vcpu, PMCR_EL0), vpmu_snapshot(vcpu)->pmu.control);
	EXPECT_EQ(VPMU_COUNTER_STATE_GLOBALLY_DISABLED,
		  vpmu_counter(vcpu, 0).state);
	EXPECT_GT(vpmu_counter(vcpu, 0).value, 0);

	/* P and C act once, and read as 0. */
	EXPECT_KEPT(ACCEPTED,
		    GUEST_WRITE(PMCR_EL0, PMCR_E | PMCR_P | PMCR_C | PMCR_LC));
	EXPECT_EQ(0, vpmu_counter(vcpu, 0).value);
	EXPECT_EQ(VPMU_COUNTER_STATE_COUNTING, vpmu_counter(vcpu, 0).state);
}

TEST(sets_are_shown_whole)
{
	struct vcpu *vcpu = watched_vcpu(_metadata, NULL);
	const u64 cycles = BIT_ULL(CYCLE_COUNTER);
	struct vpmu_pmu pmu;

	EXPECT_KEPT(ACCEPTED, GUEST_WRITE(PMCNTENSET_EL0, 3));
	EXPECT_KEPT(ACCEPTED, GUEST_WRITE(PMCNTENSET_EL0, cycles));
	EXPECT_KEPT(ACCEPTED, GUEST_WRITE(PMCNTENCLR_EL0, 1));
	EXPECT_KEPT(ACCEPTED, GUEST_WRITE(PMINTENSET_EL1, 3));
	EXPECT_KEPT(ACCEPTED, GUEST_WRITE(PMINTENCLR_EL1, 2));
	EXPECT_KEPT(ACCEPTED, GUEST_WRITE(PMOVSSET_EL0, cycles | 1));
	EXPECT_KEPT(ACCEPTED, GUEST_WRITE(PMOVSCLR_EL0, 1));
	EXPECT_KEPT(ACCEPTED, GUEST_WRITE(PMUSERENR_EL0, PMUSERENR_ER));
	/* As Linux does at boot. */
	EXPECT_KEPT(ACCEPTED, GUEST_WRITE(PMINTENCLR_EL1, LOW_BITS(32) & ~1));

	pmu = vpmu_snapshot(vcpu)->pmu;
	EXPECT_EQ(cycles | 2, pmu.global_ctrl);
	EXPECT_EQ(1, pmu.interrupt_enable);
	EXPECT_EQ(cycles, pmu.global_status);
	EXPECT_EQ(PMUSERENR_ER, pmu.user_enable);
}

TEST(filters_of_both_kinds_of_counter)
{
	struct vcpu *vcpu = watched_vcpu(_metadata, NULL);
	struct vpmu_record record;

	record = GUEST_WRITE(PMCCFILTR_EL0, PMEVTYPER_EXCLUDE_EL0);
	EXPECT_KEPT(ACCEPTED, record);
	EXPECT_EQ(VPMU_COUNTER_ID_ARM64_CYCLES, record.counter);
	EXPECT_EQ(VPMU_COUNTER_FIXED | VPMU_COUNTER_KERNEL,
		  vpmu_counter(vcpu, CYCLE_COUNTER).flags);
	EXPECT_KEPT(BITS_DROPPED,
		    GUEST_WRITE(PMEVTYPER_EL0(0), BIT_ULL(20) | 1));
}

TEST(reserved_bits_are_those_that_do_not_read_back)
{
	struct vcpu *vcpu = watched_vcpu(_metadata, NULL);

	GUEST_WRITE(PMEVTYPER_EL0(0), ~0ULL);
	EXPECT_EQ(~vcpu_read(vcpu, PMEVTYPER_EL0(0)),
		  vpmu_snapshot(vcpu)->pmu.select_reserved);
}

TEST(access_through_pmselr_names_the_selected_register)
{
	struct vcpu *vcpu = watched_vcpu(_metadata, NULL);
	struct vpmu_record record;

	EXPECT_KEPT(ACCEPTED, GUEST_WRITE(PMSELR_EL0, 1));
	queue_write(vcpu, PMXEVTYPER_EL0, EVENT_CYCLES);
	queue_write(vcpu, PMXEVCNTR_EL0, 77);
	queue_read(vcpu, PMXEVCNTR_EL0);
	queue_write(vcpu, PMSELR_EL0, CYCLE_COUNTER);
	queue_write(vcpu, PMXEVTYPER_EL0, PMEVTYPER_EXCLUDE_EL1);
	vcpu_run(vcpu);
	EXPECT_EQ(1, totals_reg(vpmu_totals(vcpu), PMEVCNTR_EL0(1))
			     .reads[VPMU_OUTCOME_ACCEPTED]);

	record = vpmu_last_record(vcpu, VPMU_RECORD_WRITE, PMEVTYPER_EL0(1));
	EXPECT_KEPT(ACCEPTED, record);
	EXPECT_EQ(EVENT_CYCLES, record.value);
	EXPECT_EQ(1, record.counter);
	record = vpmu_last_record(vcpu, VPMU_RECORD_WRITE, PMEVCNTR_EL0(1));
	EXPECT_KEPT(ACCEPTED, record);
	EXPECT_EQ(77, record.value);
	EXPECT_KEPT(ACCEPTED,
		    vpmu_last_record(vcpu, VPMU_RECORD_WRITE, PMCCFILTR_EL0));
}

TEST(missing_counter_faults)
{
	struct vcpu *vcpu = watched_vcpu(_metadata, NULL);
	unsigned int missing = vcpu->pmu.nr_general;
	u32 reg = PMEVCNTR_EL0(missing);

	REQUIRE(missing < CYCLE_COUNTER, "the guest has every counter");
	/* The CPU itself refuses a direct access, so KVM sees only this kind. */
	queue_write(vcpu, PMSELR_EL0, missing);
	queue_write(vcpu, PMXEVCNTR_EL0, 5);
	queue_read(vcpu, PMXEVCNTR_EL0);
	vcpu_run(vcpu);
	ASSERT_EQ(2, vcpu->faults);
	EXPECT_OUTCOME(FAULTED, vpmu_last_record(vcpu, VPMU_RECORD_WRITE, reg));
	EXPECT_OUTCOME(FAULTED, vpmu_last_record(vcpu, VPMU_RECORD_READ, reg));
	/* The architecture has the bits of missing counters ignored. */
	EXPECT_KEPT(ACCEPTED,
		    GUEST_WRITE(PMCNTENSET_EL0, BIT_ULL(missing) | 1));
}

TEST(write_without_a_pmu_faults)
{
	struct vcpu *vcpu =
		watched_vcpu(_metadata, &(struct vm_config){ .no_pmu = true });

	EXPECT_OUTCOME(FAULTED, VMM_WRITE(PMEVTYPER_EL0(0), EVENT_CYCLES));
	EXPECT_OUTCOME(FAULTED, GUEST_WRITE(PMEVTYPER_EL0(0), EVENT_CYCLES));
}

static void write_select(u64 value)
{
	guest_write(PMEVTYPER_EL0(0), value);
}

TEST(user_mode_needs_permission)
{
	struct vcpu *vcpu = watched_vcpu(_metadata, NULL);

	for (int allowed = 0; allowed < 2; allowed++) {
		queue_write(vcpu, PMUSERENR_EL0, allowed ? PMUSERENR_EN : 0);
		queue_call_user(vcpu, write_select, EVENT_CYCLES);
		vcpu_run(vcpu);
	}
	ASSERT_EQ(1, vcpu->faults);
	EXPECT_EQ(1, totals_reg(vpmu_totals(vcpu), PMEVTYPER_EL0(0))
			     .writes[VPMU_OUTCOME_ACCEPTED]);
}

TEST(software_increment)
{
	struct vcpu *vcpu = watched_vcpu(_metadata, NULL);
	struct vpmu_counter counter;

	queue_start(vcpu, queue_program(vcpu, 1, EVENT_SW_INCR, COUNT_ALL));
	queue_repeat(vcpu, queue_write(vcpu, PMSWINC_EL0, 2), 9);
	vcpu_run(vcpu);
	EXPECT_OUTCOME(ACCEPTED, GUEST_WRITE(PMSWINC_EL0, 2));
	counter = vpmu_counter(vcpu, 1);
	EXPECT_EQ(10, counter.value);
	EXPECT_EQ(VPMU_COUNTER_STATE_COUNTING, counter.state);
	EXPECT_TRUE(counter.flags & VPMU_COUNTER_SOFTWARE);
	EXPECT_EQ(VPMU_EVENT_STATE_NONE, counter.event.state);
}

TEST(overflow_by_software_increment)
{
	struct vcpu *vcpu = watched_vcpu(_metadata, NULL);

	queue_start(vcpu, queue_program(vcpu, 1, EVENT_SW_INCR,
					COUNT_ALL | COUNT_INTERRUPT));
	queue_handle_pmis(vcpu, 1, 0, 0);
	queue_arm(vcpu, 1, 2);
	queue_repeat(vcpu, queue_write(vcpu, PMSWINC_EL0, 2), 3);
	vcpu_run(vcpu);
	ASSERT_EQ(1, vcpu->pmis);
	EXPECT_EQ(1, totals_counter(vpmu_totals(vcpu), 1).overflows);
	EXPECT_EQ(1, vpmu_totals(vcpu)->all.interrupts);
}

TEST(chained_counters)
{
	struct vcpu *vcpu = watched_vcpu(_metadata, NULL);
	struct vpmu_counter high;
	struct pmu_switch sw;

	queue_start(vcpu, queue_program(vcpu, 1, EVENT_CHAIN, COUNT_ALL));
	sw = queue_program(vcpu, 0, EVENT_CYCLES, COUNT_USER);
	queue_write(vcpu, PMEVCNTR_EL0(1), 6);
	queue_write(vcpu, PMEVCNTR_EL0(0), LOW_BITS(32) - ITERATIONS);
	queue_start(vcpu, sw);
	queue_call_user(vcpu, guest_loop, OVERFLOW_ITERATIONS);
	ASSERT_EQ(7, vcpu_read(vcpu, PMEVCNTR_EL0(1)));

	high = vpmu_counter(vcpu, 1);
	EXPECT_EQ(7, high.value);
	EXPECT_EQ(VPMU_COUNTER_STATE_COUNTING, high.state);
	EXPECT_TRUE(high.flags & VPMU_COUNTER_SOFTWARE);
	EXPECT_EQ(vcpu_read(vcpu, PMEVCNTR_EL0(0)),
		  vpmu_counter(vcpu, 0).value);
}

TEST(chain_overflows_in_its_upper_half)
{
	struct vcpu *vcpu = watched_vcpu(_metadata, NULL);
	struct pmu_switch sw;

	queue_start(vcpu, queue_program(vcpu, 1, EVENT_CHAIN, COUNT_ALL));
	sw = queue_program(vcpu, 0, EVENT_CYCLES, COUNT_USER);
	for (u64 upper = LOW_BITS(32) - 1; upper <= LOW_BITS(32); upper++) {
		queue_write(vcpu, PMEVCNTR_EL0(1), upper);
		queue_write(vcpu, PMEVCNTR_EL0(0), LOW_BITS(32) - ITERATIONS);
		queue_start(vcpu, sw);
		queue_call_user(vcpu, guest_loop, OVERFLOW_ITERATIONS);
		queue_stop(vcpu, sw);
		ASSERT_EQ(upper == LOW_BITS(32),
			  !!(vcpu_read(vcpu, PMOVSSET_EL0) & BIT_ULL(1)));
		EXPECT_EQ(upper == LOW_BITS(32),
			  totals_counter(vpmu_totals(vcpu), 1).overflows);
	}
}

static void queue_cycles(struct vcpu *vcpu, unsigned int counter, u64 start)
{
	struct pmu_switch sw =
		queue_program(vcpu, counter, EVENT_CYCLES, COUNT_KERNEL);

	queue_write(vcpu, PMEVCNTR_EL0(counter), start);
	queue_start(vcpu, sw);
	queue_call(vcpu, guest_loop, OVERFLOW_ITERATIONS);
	queue_stop(vcpu, sw);
}

TEST(overflow_of_a_chain_is_not_the_next_events)
{
	struct vcpu *vcpu = watched_vcpu(_metadata, NULL);
	struct account *account;
	struct pmu_switch upper;

	queue_cycles(vcpu, 1, 0);
	upper = queue_program(vcpu, 1, EVENT_CHAIN, COUNT_ALL);
	queue_write(vcpu, PMEVCNTR_EL0(1), LOW_BITS(32));
	queue_start(vcpu, upper);
	queue_cycles(vcpu, 0, LOW_BITS(32) - ITERATIONS);
	/* A handler rearms the chain, so its value no longer shows the wrap. */
	queue_write(vcpu, PMEVCNTR_EL0(1), LOW_BITS(32));
	queue_stop(vcpu, upper);
	queue_cycles(vcpu, 1, 0);
	ASSERT_EQ(3, vcpu_read(vcpu, PMOVSSET_EL0));

	/* Only the chain's lower half was counting cycles when it wrapped. */
	account = vpmu_account(vcpu);
	ASSERT_EQ(1, account->nr_events);
	EXPECT_EQ(1, account->events[0].overflows);
	EXPECT_EQ(0, account->nr_losses);
}

TEST(counters_have_32_or_64_bits)
{
	struct vcpu *vcpu = watched_vcpu(_metadata, NULL);
	const unsigned int ids[] = { 0, CYCLE_COUNTER };

	for (size_t i = 0; i < ARRAY_SIZE(ids); i++) {
		u32 reg = pmu_counter_reg(vcpu, ids[i]);
		u64 value;

		start_counting(vcpu, ids[i], COUNT_USER);
		EXPECT_KEPT(ACCEPTED, GUEST_WRITE(reg, BIT_ULL(40) - 10));
		queue_call_user(vcpu, guest_loop, ITERATIONS);
		value = vcpu_read(vcpu, reg);
		ASSERT_EQ(pmu_counter_mask(vcpu, ids[i]) & BIT_ULL(40),
			  value & ~LOW_BITS(32));
		EXPECT_EQ(value, vpmu_counter(vcpu, ids[i]).value);
	}
}

/* Takes counter 1 past @boundary, and returns whether the guest saw it overflow. */
static bool overflows_at(struct __test_metadata *_metadata, u64 pmcr,
			 u64 boundary)
{
	struct vcpu *vcpu = watched_vcpu(_metadata, NULL);
	struct pmu_switch sw;
	u64 value, status;

	REQUIRE(vcpu->pmu.version >= PMUVER_V3P5, "needs PMUv3p5");
	sw = queue_program(vcpu, 1, EVENT_CYCLES, COUNT_USER | COUNT_INTERRUPT);
	queue_handle_pmis(vcpu, 1, 0, 0);
	vcpu_run(vcpu);
	EXPECT_KEPT(ACCEPTED, GUEST_WRITE(PMCR_EL0, PMCR_E | PMCR_LC | pmcr));
	queue_write(vcpu, PMEVCNTR_EL0(1), boundary - ITERATIONS);
	queue_start(vcpu, sw);
	queue_call_user(vcpu, guest_loop, OVERFLOW_ITERATIONS);
	value = vcpu_read(vcpu, PMEVCNTR_EL0(1));
	status = vcpu->pmi_status;
	EXPECT_EQ(boundary, value & ~LOW_BITS(32));

	EXPECT_EQ(value, vpmu_counter(vcpu, 1).value);
	EXPECT_EQ(64, vpmu_counter(vcpu, 1).width);
	EXPECT_EQ(vcpu->pmis, totals_counter(vpmu_totals(vcpu), 1).overflows);
	EXPECT_EQ(vcpu->pmis, vpmu_totals(vcpu)->all.interrupts);
	return status & BIT_ULL(1);
}

TEST(long_counter_overflows_where_pmcr_says)
{
	EXPECT_TRUE(overflows_at(_metadata, 0, BIT_ULL(32)));
	EXPECT_FALSE(overflows_at(_metadata, PMCR_LP, BIT_ULL(32)));
	EXPECT_TRUE(overflows_at(_metadata, PMCR_LP, 0));
}

TEST(pmintenset_masks_the_interrupt)
{
	struct vcpu *vcpu = watched_vcpu(_metadata, NULL);

	queue_handle_pmis(vcpu, 1, 0, 0);
	overflow(vcpu, COUNT_USER, 1);
	ASSERT_EQ(0, vcpu->pmis);
	EXPECT_EQ(1, log_count(vpmu_log(vcpu), VPMU_RECORD_INTERRUPT_MASKED));
	EXPECT_EQ(1, vpmu_totals(vcpu)->all.interrupts_lost);
}

TEST(second_init_is_a_reset)
{
	struct vcpu *vcpu = watched_vcpu(_metadata, NULL);
	struct kvm_vcpu_init init;

	start_counting(vcpu, 0, COUNT_USER);
	EXPECT_EQ(0, vpmu_totals(vcpu)->all.resets);
	MUST(ioctl(vcpu->vm->fd, KVM_ARM_PREFERRED_TARGET, &init));
	init.features[0] |= 1 << KVM_ARM_VCPU_PMU_V3;
	MUST(ioctl(vcpu->fd, KVM_ARM_VCPU_INIT, &init));
	EXPECT_EQ(1, vpmu_totals(vcpu)->all.resets);
	EXPECT_EQ(1, log_count(vpmu_log(vcpu), VPMU_RECORD_RESET));
}

TEST(reads_of_the_event_list_are_counted)
{
	struct vcpu *vcpu = watched_vcpu(_metadata, NULL);

	queue_repeat(vcpu, queue_read(vcpu, PMCEID1_EL0), 3);
	vcpu_run(vcpu);
	EXPECT_EQ(3, totals_reg(vpmu_totals(vcpu), PMCEID1_EL0)
			     .reads[VPMU_OUTCOME_ACCEPTED]);
}

TEST_HARNESS_MAIN
