// SPDX-License-Identifier: GPL-2.0
#include "../stress.h"
#include "pmu.h"

u32 marked_reg(const struct vcpu *vcpu)
{
	return PMUSERENR_EL0;
}

/* This includes encodings that are read-only or not allocated. */
u32 random_reg(const struct vcpu *vcpu, u64 *random)
{
	u32 counter = random_below(random, one_in(random, 4) ? 32 : 6);

	switch (random_below(random, 8)) {
	case 0 ... 1:
		return PMEVTYPER_EL0(counter);
	case 2 ... 3:
		return PMEVCNTR_EL0(counter);
	case 4:
		return PMINTENSET_EL1 + random_below(random, 6);
	default:
		return PMCR_EL0 +
		       random_below(random, PMOVSSET_EL0 - PMCR_EL0 + 1);
	}
}

u64 random_select(u64 *random)
{
	static const u64 events[] = { EVENT_SW_INCR, EVENT_INSTRUCTIONS,
				      EVENT_CYCLES, EVENT_CHAIN };
	u64 event = events[random_below(random, ARRAY_SIZE(events))];

	return pmu_select(event, random_u64(random));
}

/* The module follows no such register on arm64. */
void guest_read_outside_pmu(u64 *random)
{
}
