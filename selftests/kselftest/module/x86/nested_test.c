// SPDX-License-Identifier: GPL-2.0
/* A guest of the guest shares its PMU. */
#include "../common.h"
#include "svm.h"
#include "vmx.h"

static void write_select(u64 value)
{
	guest_write(pmu_select_reg(guest_self(), 0), value);
}

static void write_from_nested_guest(u64 value)
{
	guest_call_nested(write_select, value);
}

TEST(nested_guests_write_is_told_apart)
{
	struct vpmu_record record;
	struct vcpu *vcpu;
	u32 reg;

	REQUIRE(host_is_amd(), "needs AMD");
	vcpu = watched_vcpu(_metadata, NULL);
	REQUIRE(vcpu_has_svm(vcpu), "needs nested virtualization");
	reg = pmu_select_reg(vcpu, 0);
	queue_enable_svm(vcpu);
	queue_call(vcpu, write_from_nested_guest, EVENT_CYCLES);
	vcpu_run(vcpu);

	record = vpmu_last_record(vcpu, VPMU_RECORD_WRITE, reg);
	EXPECT_EQ(VPMU_ORIGIN_NESTED, record.origin);
	EXPECT_EQ(EVENT_CYCLES, record.value);
	EXPECT_KEPT(ACCEPTED, record);
	EXPECT_KEPT(ACCEPTED, GUEST_WRITE(reg, 0));
}

TEST(select_that_a_vm_exit_loads_is_accounted)
{
	struct account *account;
	struct vcpu *vcpu;
	u64 counted;

	REQUIRE(host_is_intel(), "needs Intel");
	REQUIRE_PERF_BACKED();
	vcpu = watched_vcpu(_metadata, NULL);
	REQUIRE(vcpu_has_vmx(vcpu), "needs nested virtualization");
	/* KVM reprograms the counter here, while its select is still off. */
	queue_write(vcpu, pmu_global_ctrl_reg(vcpu), 0);
	queue_write(vcpu, pmu_global_ctrl_reg(vcpu), 1);
	queue_vmx_load_msr(vcpu, pmu_select_reg(vcpu, 0),
			   pmu_select(EVENT_INSTRUCTIONS, COUNT_KERNEL));
	queue_call(vcpu, guest_loop, ITERATIONS);
	queue_write(vcpu, pmu_global_ctrl_reg(vcpu), 0);
	counted = vcpu_read(vcpu, pmu_counter_reg(vcpu, 0));
	ASSERT_GE(counted, ITERATIONS * LOOP_INSNS);

	account = vpmu_account(vcpu);
	ASSERT_EQ(1, account->nr_events);
	EXPECT_EQ(EVENT_INSTRUCTIONS, account->events[0].config);
	EXPECT_EQ(counted, account->events[0].counted);
	EXPECT_EQ(0, account->nr_losses);
}

TEST_HARNESS_MAIN
