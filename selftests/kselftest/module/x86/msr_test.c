// SPDX-License-Identifier: GPL-2.0
/* What Intel and AMD have in common. */
#include <sys/ioctl.h>

#include "../common.h"

#define NO_SUCH_MSR 0x12345000

#define MAX_GENERAL_COUNTERS 8

/* KVM's own tracepoint reports these writes as successes. */
TEST(write_without_a_pmu_is_discarded)
{
	struct vpmu_reg_totals totals;
	struct vcpu *vcpu;
	u32 reg;

	REQUIRE_RECORDS();
	vcpu = vm_create(&(struct vm_config){ .no_pmu = true })->vcpus[0];
	reg = pmu_select_reg(vcpu, 0);
	EXPECT_TRUE(vpmu_vm_info(vcpu->vm).flags & VPMU_VM_PMU_DISABLED);
	EXPECT_KEPT(DISCARDED, GUEST_WRITE(pmu_counter_reg(vcpu, 0), 5));
	EXPECT_KEPT(DISCARDED, GUEST_WRITE(reg, EVENT_INSTRUCTIONS));
	EXPECT_OUTCOME(DISCARDED,
		       vpmu_last_record(vcpu, VPMU_RECORD_READ, reg));
	EXPECT_OUTCOME(DISCARDED, VMM_WRITE(reg, EVENT_CYCLES));

	totals = totals_reg(vpmu_totals(vcpu), reg);
	EXPECT_EQ(1, totals.writes[VPMU_OUTCOME_DISCARDED]);
	EXPECT_EQ(1, totals.reads[VPMU_OUTCOME_DISCARDED]);
	EXPECT_EQ(1, totals.vmm_writes[VPMU_OUTCOME_DISCARDED]);
	EXPECT_EQ(VPMU_ORIGIN_GUEST, totals.last_refused.origin);
	EXPECT_EQ(EVENT_INSTRUCTIONS, totals.last_refused.value);
}

TEST(missing_counter_faults_or_is_ignored)
{
	struct vcpu *vcpu;
	u32 reg;

	REQUIRE_DISRUPTIVE();
	vcpu = watched_vcpu(_metadata, NULL);
	REQUIRE(vcpu->pmu.nr_general < MAX_GENERAL_COUNTERS,
		"the guest has every counter");
	reg = pmu_select_reg(vcpu, vcpu->pmu.nr_general);

	host_set(IGNORE_MSRS, "N");
	EXPECT_OUTCOME(FAULTED, GUEST_WRITE(reg, EVENT_CYCLES));
	EXPECT_OUTCOME(FAULTED, VMM_WRITE(reg, EVENT_CYCLES));
	host_set(REPORT_IGNORED_MSRS, "N");
	host_set(IGNORE_MSRS, "Y");
	EXPECT_KEPT(DISCARDED, GUEST_WRITE(reg, EVENT_CYCLES));
	EXPECT_OUTCOME(DISCARDED, VMM_WRITE(reg, EVENT_CYCLES));
}

TEST(select_that_presumes_a_value_stays_in_the_totals)
{
	struct vcpu *vcpu = watched_vcpu(_metadata, NULL);
	const u64 selects[] = {
		pmu_select(EVENT_CYCLES, COUNT_USER | COUNT_INTERRUPT),
		pmu_select(EVENT_BRANCHES, COUNT_USER | COUNT_INTERRUPT),
	};
	struct totals *totals;

	vcpu_set_reg(vcpu, pmu_counter_reg(vcpu, 2), 1);
	/* A mediated guest writes a value unseen. */
	queue_write(vcpu,
		    host_is_mediated() ? pmu_select_reg(vcpu, 3) :
					 pmu_counter_reg(vcpu, 3),
		    1);
	for (unsigned int i = 0; i < 4; i++) {
		queue_write(vcpu, pmu_select_reg(vcpu, i), selects[i % 2]);
		queue_write(vcpu, pmu_select_reg(vcpu, i), 0);
	}
	vcpu_run(vcpu);

	totals = vpmu_totals(vcpu);
	for (unsigned int i = 0; i < 4; i++)
		EXPECT_EQ(i < 2 ? selects[i] : 0,
			  totals_reg(totals, pmu_select_reg(vcpu, i))
				  .unset_select);
}

TEST(other_registers_are_not_recorded)
{
	struct vcpu *vcpu = watched_vcpu(_metadata, NULL);

	EXPECT_TRUE(vcpu_write(vcpu, MSR_X2APIC_LVTPC, LVT_MASKED));
	vcpu_set_reg(vcpu, MSR_IA32_SYSENTER_CS, 1);
	EXPECT_TRUE(vcpu_write(vcpu, MSR_IA32_SYSENTER_CS, 2));
	EXPECT_EQ(0, log_end(vcpu));
	EXPECT_EQ(0, vpmu_totals(vcpu)->nr_regs);
}

/* KVM stops at the first write that it refuses. */
TEST(vmms_batch_is_recorded_as_far_as_it_got)
{
	struct vcpu *vcpu = watched_vcpu(_metadata, NULL);
	const struct kvm_msr_entry entries[] = {
		{ .index = pmu_select_reg(vcpu, 0), .data = 1 },
		{ .index = MSR_IA32_SYSENTER_CS },
		{ .index = pmu_select_reg(vcpu, 0), .data = 2 },
		{ .index = MSR_IA32_DEBUGCTLMSR, .data = ~0ULL },
		{ .index = pmu_select_reg(vcpu, 1), .data = 3 },
	};
	struct kvm_msrs *batch = zalloc(sizeof(*batch) + sizeof(entries));
	struct log *log;
	int done;

	batch->nmsrs = ARRAY_SIZE(entries);
	memcpy(batch->entries, entries, sizeof(entries));
	done = MUST(ioctl(vcpu->fd, KVM_SET_MSRS, batch));
	log = vpmu_log(vcpu);
	/* AMD without LBR virtualization ignores any write to DEBUGCTL. */
	ASSERT_EQ(done == 3 ? 3 : 4, log->nr);
	for (unsigned int i = 0; i < 2; i++) {
		EXPECT_OUTCOME(ACCEPTED, log->at[i]);
		EXPECT_EQ(i + 1, log->at[i].value);
		EXPECT_EQ(i + 1, log->at[i].kept);
	}
	EXPECT_EQ(done == 3, log->at[2].outcome == VPMU_OUTCOME_FAULTED);
}

TEST(global_control_stops_a_counter)
{
	struct vcpu *vcpu = watched_vcpu(_metadata, NULL);
	u32 reg = pmu_global_ctrl_reg(vcpu);

	REQUIRE(reg, "needs a global control register");
	start_counting(vcpu, 0, COUNT_USER);
	if (host_is_mediated())
		vcpu_write(vcpu, reg, 2);
	else
		EXPECT_KEPT(ACCEPTED, GUEST_WRITE(reg, 2));
	EXPECT_EQ(2, vpmu_snapshot(vcpu)->pmu.global_ctrl);
	EXPECT_EQ(~pmu_all_counters(vcpu),
		  vpmu_snapshot(vcpu)->pmu.global_ctrl_reserved);
	EXPECT_EQ(VPMU_COUNTER_STATE_GLOBALLY_DISABLED,
		  vpmu_counter(vcpu, 0).state);
}

TEST(global_control_and_status_written_by_the_vmm)
{
	struct vcpu *vcpu = watched_vcpu(_metadata, NULL);
	u32 reg = pmu_global_ctrl_reg(vcpu);

	REQUIRE(reg, "needs a global control register");
	EXPECT_KEPT(ACCEPTED, VMM_WRITE(reg, 2));
	if (host_is_amd())
		EXPECT_KEPT(BITS_DROPPED, VMM_WRITE(reg, BIT_ULL(31) | 1));
	else
		EXPECT_KEPT(FAULTED, VMM_WRITE(reg, BIT_ULL(31) | 1));
	EXPECT_EQ(host_is_amd() ? 1 : 2, vcpu_read(vcpu, reg));

	/* Only the guest's write to this register clears anything. */
	EXPECT_KEPT(ACCEPTED, VMM_WRITE(pmu_global_status_reg(vcpu), 1));
	EXPECT_OUTCOME(DISCARDED, VMM_WRITE(pmu_global_clear_reg(vcpu), 1));
	EXPECT_EQ(1, vcpu_read(vcpu, pmu_global_status_reg(vcpu)));
}

TEST(clearing_an_overflow_bit_is_accepted)
{
	struct vcpu *vcpu = watched_vcpu(_metadata, NULL);

	REQUIRE(pmu_global_ctrl_reg(vcpu), "needs a global control register");
	REQUIRE_PERF_BACKED();
	overflow(vcpu, COUNT_USER, 1);
	ASSERT_EQ(2, vcpu_read(vcpu, pmu_global_status_reg(vcpu)));
	EXPECT_OUTCOME(ACCEPTED, GUEST_WRITE(pmu_global_clear_reg(vcpu), 2));
	EXPECT_EQ(0, vpmu_snapshot(vcpu)->pmu.global_status);
}

TEST(masked_lvtpc_loses_the_interrupt)
{
	struct vcpu *vcpu = watched_vcpu(_metadata, NULL);
	struct vpmu_totals totals;

	queue_handle_pmis(vcpu, 1, 0, PMI_STAY_MASKED);
	overflow(vcpu, COUNT_USER | COUNT_INTERRUPT, 3);
	ASSERT_EQ(1, vcpu->pmis);

	totals = vpmu_totals(vcpu)->all;
	EXPECT_EQ(1, totals.interrupts);
	/* The mask is then in the hardware, and the host sees nothing. */
	if (host_is_mediated()) {
		EXPECT_TRUE(vpmu_snapshot(vcpu)->pmu.unseen &
			    VPMU_UNSEEN_OVERFLOWS);
		return;
	}
	EXPECT_EQ(2, totals.interrupts_lost);
	EXPECT_EQ(2, log_count(vpmu_log(vcpu), VPMU_RECORD_INTERRUPT_LOST));
	EXPECT_GT(totals.interrupt_lost_ns, totals.interrupt_ns);
}

static void hide_hypervisor(struct vcpu *vcpu)
{
	vcpu_cpuid(vcpu, 1, 0)->ecx &= ~CPUID_1_ECX_HYPERVISOR;
}

TEST(guests_cpu_is_described)
{
	struct vm_config config = { .no_irqchip = true,
				    .prepare = hide_hypervisor };
	struct vcpu *vcpu = watched_vcpu(_metadata, &config);
	struct vpmu_pmu pmu = vpmu_snapshot(vcpu)->pmu;

	EXPECT_EQ(vcpu_cpuid(vcpu, 1, 0)->eax, pmu.cpu_model);
	EXPECT_TRUE(pmu.flags & VPMU_PMU_NO_IRQCHIP);
	EXPECT_TRUE(pmu.flags & VPMU_PMU_HYPERVISOR_HIDDEN);
}

TEST(msr_filter_is_shown)
{
	struct vcpu *vcpu = watched_vcpu(_metadata, NULL);
	u32 reg = pmu_select_reg(vcpu, 0);

	EXPECT_FALSE(vpmu_snapshot(vcpu)->pmu.unseen & VPMU_UNSEEN_FORWARDED);
	vm_filter_msr(vcpu->vm, reg, false);
	EXPECT_TRUE(vpmu_vm_info(vcpu->vm).flags & VPMU_VM_MSR_FILTER);
	EXPECT_OUTCOME(FAULTED, GUEST_WRITE(reg, EVENT_CYCLES));

	vm_filter_msr(vcpu->vm, reg, true);
	EXPECT_TRUE(vcpu_write(vcpu, reg, EVENT_CYCLES));
	ASSERT_EQ(1, vcpu->arch.forwarded_msrs);
	EXPECT_TRUE(vpmu_snapshot(vcpu)->pmu.unseen & VPMU_UNSEEN_FORWARDED);
	EXPECT_EQ(0, totals_reg(vpmu_totals(vcpu), reg)
			     .writes[VPMU_OUTCOME_ACCEPTED]);
}

struct umask_rule {
	u8 mask, match;
};

/* Lists instructions, whose umask is 0, under @include but not @exclude. */
static void expect_masked(struct __test_metadata *_metadata, struct vcpu *vcpu,
			  struct umask_rule include, struct umask_rule exclude)
{
	const struct umask_rule rules[] = { include, exclude };
	u64 event_bits = host_is_amd() ? 0xf000000ff : 0xff;
	struct event_filter filter = { .nr_events = 2, .masked = true };
	bool listed = !include.match && exclude.match, counts;
	struct shown_filter shown;

	for (int i = 0; i < 2; i++)
		filter.events[i] = MASKED_EVENT(
			EVENT_INSTRUCTIONS, rules[i].mask, rules[i].match, i);
	for (int allow = 0; allow < 2; allow++) {
		filter.allow = allow;
		vm_set_event_filter(vcpu->vm, &filter);
		start_counting(vcpu, 0, COUNT_USER);
		counts = vcpu_read(vcpu, pmu_counter_reg(vcpu, 0));
		ASSERT_EQ(allow == listed, counts);
		EXPECT_EQ(counts ? VPMU_COUNTER_STATE_COUNTING :
				   VPMU_COUNTER_STATE_FILTERED,
			  vpmu_counter(vcpu, 0).state);
		if (!filter_is_readable(vcpu->vm))
			continue;

		shown = vpmu_filter(vcpu->vm);
		EXPECT_EQ(counts, filter_allows(&shown, EVENT_INSTRUCTIONS));
		ASSERT_EQ(2, shown.nr);
		for (int i = 0; i < 2; i++) {
			u64 code = EVENT_INSTRUCTIONS | rules[i].match << 8;

			EXPECT_EQ(event_bits | rules[i].mask << 8,
				  shown.entries[i].mask);
			EXPECT_EQ(code, shown.entries[i].first);
			EXPECT_EQ(code, shown.entries[i].last);
			EXPECT_EQ(i, shown.entries[i].exclude);
		}
	}
}

TEST(masked_filter_entries)
{
	const struct umask_rule any = {}, even = { 0x01, 0x00 };
	const struct umask_rule odd = { 0x01, 0x01 }, high = { 0xf0, 0x80 };
	struct vcpu *vcpu = watched_vcpu(_metadata, NULL);

	REQUIRE(ioctl(vcpu->vm->fd, KVM_CHECK_EXTENSION, CAP_MASKED_EVENTS) > 0,
		"needs masked event filters");
	expect_masked(_metadata, vcpu, any, odd);
	expect_masked(_metadata, vcpu, any, even);
	expect_masked(_metadata, vcpu, high, odd);
}

TEST(rdpmc_is_seen_with_its_index)
{
	struct vcpu *vcpu = watched_vcpu(_metadata, NULL);
	struct vpmu_totals totals;

	REQUIRE_PERF_BACKED();
	REQUIRE(module_param_is_on("vpmu", "count_rdpmc"), "needs count_rdpmc");
	queue_read_pmc(vcpu, 20);
	queue_read_pmc(vcpu, 1);
	/* This #GP is not RDPMC's. */
	queue_read(vcpu, NO_SUCH_MSR);
	vcpu_run(vcpu);
	totals = vpmu_totals(vcpu)->all;
	EXPECT_EQ(1, totals.rdpmc);
	EXPECT_EQ(1, totals.rdpmc_faults);
	EXPECT_EQ(20, totals.rdpmc_fault_index);
	EXPECT_EQ(BIT_ULL(1), totals.rdpmc_counters);
}

static struct vpmu_refusal refusal_of(struct vcpu *vcpu, u32 msr)
{
	struct vpmu_refusal all[64] = {};
	struct vpmu_request request = {
		.vm_id = vpmu_vm_id(vcpu->vm),
		.out = { VPMU_ARRAY(all, ARRAY_SIZE(all)) },
	};

	vpmu_ioctl(VPMU_GET_REFUSALS, &request);
	for (size_t i = 0; i < ARRAY_SIZE(all); i++) {
		if (all[i].reg == msr)
			return all[i];
	}
	return (struct vpmu_refusal){};
}

TEST(refused_msrs_of_measuring_tools_outlast_others)
{
	const u32 uncore_control = 0x703, package_energy = 0x611;
	struct vcpu *vcpu = watched_vcpu(_metadata, NULL);
	struct op *write, *energy;
	struct vpmu_refusal seen;

	REQUIRE(!module_param_is_on("kvm", "ignore_msrs"),
		"needs MSRs to fault");
	write = queue_write(vcpu, uncore_control, 0x400000);
	queue_repeat(vcpu, write, 3);
	energy = queue_read(vcpu, package_energy);
	for (u32 i = 0; i < 100; i++)
		queue_read(vcpu, NO_SUCH_MSR + i);
	vcpu_run(vcpu);

	seen = refusal_of(vcpu, uncore_control);
	EXPECT_EQ(VPMU_MSR_FAMILY_UNCORE, seen.family);
	EXPECT_EQ(write->faults, seen.writes);
	EXPECT_EQ(3, seen.writes);
	seen = refusal_of(vcpu, package_energy);
	EXPECT_EQ(VPMU_MSR_FAMILY_RAPL, seen.family);
	EXPECT_EQ(energy->faults ? VPMU_OUTCOME_FAULTED :
				   VPMU_OUTCOME_DISCARDED,
		  seen.outcome);
	EXPECT_EQ(1, refusal_of(vcpu, NO_SUCH_MSR + 99).reads);
	EXPECT_EQ(0, refusal_of(vcpu, NO_SUCH_MSR).reads);
}

TEST(rdpmc_counting_can_be_switched_off)
{
	struct vpmu_totals totals;
	struct vcpu *vcpu;

	REQUIRE_PERF_BACKED();
	REQUIRE_DISRUPTIVE();
	vcpu = watched_vcpu(_metadata, NULL);
	for (int on = 0; on < 2; on++) {
		host_set(COUNT_RDPMC, on ? "Y" : "N");
		queue_repeat(vcpu, queue_read_pmc(vcpu, 0), 5);
		queue_read_pmc(vcpu, 20);
		vcpu_run(vcpu);
		totals = vpmu_totals(vcpu)->all;
		EXPECT_EQ(5 * on, totals.rdpmc);
		EXPECT_EQ(on, totals.rdpmc_faults);
		EXPECT_EQ(!on, !!(vpmu_snapshot(vcpu)->pmu.unseen &
				  VPMU_UNSEEN_RDPMC));
	}
	EXPECT_EQ(2, vcpu->faults);
}

TEST(init_is_a_reset)
{
	struct vcpu *vcpu =
		watched_vcpu(_metadata, &(struct vm_config){ .nr_vcpus = 2 });
	struct kvm_mp_state state;
	struct kvm_vcpu_events events = { .flags = KVM_VCPUEVENT_VALID_SMM };

	vcpu = vcpu->vm->vcpus[1];
	vcpu_run(vcpu);
	EXPECT_EQ(0, vpmu_totals(vcpu)->all.resets);
	events.smi.latched_init = 1;
	MUST(ioctl(vcpu->fd, KVM_SET_VCPU_EVENTS, &events));
	MUST(ioctl(vcpu->fd, KVM_GET_MP_STATE, &state));
	ASSERT_EQ(KVM_MP_STATE_INIT_RECEIVED, state.mp_state);
	EXPECT_EQ(1, vpmu_totals(vcpu)->all.resets);
	EXPECT_EQ(vpmu_last_record(vcpu, VPMU_RECORD_RESET, 0).time_ns,
		  vpmu_totals(vcpu)->all.reset_ns);
}

TEST(mediated_pmu_admits_what_it_hides)
{
	const u32 hidden = VPMU_UNSEEN_COUNTERS | VPMU_UNSEEN_GLOBAL |
			   VPMU_UNSEEN_OVERFLOWS;
	struct vcpu *vcpu = watched_vcpu(_metadata, NULL);
	u32 reg = pmu_counter_reg(vcpu, 0);
	bool mediated = host_is_mediated();
	struct snapshot *snapshot;

	start_counting(vcpu, 0, COUNT_USER);
	vcpu_write(vcpu, reg, 12345);
	snapshot = vpmu_snapshot(vcpu);
	EXPECT_EQ(12345, snapshot_counter(snapshot, 0)->value);
	EXPECT_EQ(mediated, !!(snapshot->pmu.flags & VPMU_PMU_MEDIATED));
	EXPECT_EQ(mediated ? hidden : 0, snapshot->pmu.unseen & hidden);
	EXPECT_EQ(mediated, snapshot_counter(snapshot, 0)->event.state ==
				    VPMU_EVENT_STATE_NONE);
	EXPECT_EQ(mediated,
		  !totals_reg(vpmu_totals(vcpu), reg).last_write.time_ns);

	/* The guest has written this too. KVM may or may not pass it through. */
	reg = pmu_global_ctrl_reg(vcpu);
	if (reg && !totals_reg(vpmu_totals(vcpu), reg).last_write.time_ns)
		EXPECT_TRUE(snapshot->pmu.unseen & VPMU_UNSEEN_GLOBAL);
}

TEST_HARNESS_MAIN
