// SPDX-License-Identifier: GPL-2.0
#include "../stress.h"
#include "guest.h"
#include "pmu.h"

#define MSR_ARCH_LBR_CTL 0x14ce
#define MSR_AMD64_IBSFETCHCTL 0xc0011030
/* The uncore's registers begin here, and those below have no family. */
#define MSR_FIRST_UNCORE 0x700
#define MORE_THAN_REFUSALS_KEPT 48

struct msr_range {
	u32 first, count;
};

/* Each range goes past what any CPU has. */
static const struct msr_range intel[] = {
	{ MSR_P6_EVNTSEL0, 10 },
	{ MSR_IA32_PERFCTR0, 10 },
	{ MSR_IA32_PMC0, 10 },
	{ MSR_CORE_PERF_FIXED_CTR0, 6 },
	{ MSR_CORE_PERF_FIXED_CTR_CTRL, 6 },
	{ MSR_OFFCORE_RSP_0, 2 },
	{ MSR_IA32_PEBS_ENABLE, 7 },
	{ MSR_LBR_SELECT, 2 },
	{ MSR_IA32_DEBUGCTLMSR, 1 },
	{ MSR_IA32_PERF_CAPABILITIES, 1 },
	{ MSR_IA32_DS_AREA, 1 },
	{ MSR_ARCH_LBR_CTL, 2 },
};

static const struct msr_range amd[] = {
	{ MSR_F15H_PERF_CTL0, 16 },
	{ MSR_K7_EVNTSEL0, 8 },
	{ MSR_AMD64_PERF_CNTR_GLOBAL_STATUS, 4 },
	{ MSR_AMD64_IBSFETCHCTL, 12 },
	{ MSR_IA32_DEBUGCTLMSR, 1 },
};

u32 marked_reg(const struct vcpu *vcpu)
{
	return pmu_select_reg(vcpu, 1);
}

u32 random_reg(const struct vcpu *vcpu, u64 *random)
{
	bool other_vendor = one_in(random, 8);
	const struct msr_range *range;

	if (vcpu->arch.amd != other_vendor)
		range = &amd[random_below(random, ARRAY_SIZE(amd))];
	else
		range = &intel[random_below(random, ARRAY_SIZE(intel))];
	return range->first + random_below(random, range->count);
}

u64 random_select(u64 *random)
{
	static const u64 events[] = {
		0xc0, 0x3c, 0x76, 0xc2, 0xc4, 0x1b7, 0x1bb
	};
	u64 event = events[random_below(random, ARRAY_SIZE(events))];

	return pmu_select(event, random_u64(random));
}

void guest_read_outside_pmu(u64 *random)
{
	u32 first = MSR_FIRST_UNCORE - random_below(random, 16);
	u64 value;

	for (u32 i = 0; i < MORE_THAN_REFUSALS_KEPT; i++)
		guest_read(first + i, &value);
}
