// SPDX-License-Identifier: GPL-2.0
/* What the guests of the stress test do. */
#include "guest.h"
#include "pmu.h"
#include "stress.h"

#define MAX_STORM_PERIOD 64
#define MORE_THAN_A_HISTORY_HOLDS 40
#define FIRST_OF_MANY_EVENTS 0x50

struct hammer hammers[MAX_STRESS_VCPUS];

void guest_hammer(u64 writes)
{
	struct vcpu *vcpu = guest_self();
	struct hammer *hammer = &hammers[vcpu->id];
	u64 *random = &hammer->random;

	while (writes--) {
		u32 reg = random_reg(vcpu, random);
		u64 value = random_edgy(random);

		if (one_in(random, 8)) {
			reg = marked_reg(vcpu);
			value = MARK | ++hammer->marks;
		} else if (one_in(random, 16)) {
			/* Chance alone would seldom get a counter going. */
			reg = pmu_select_reg(vcpu, random_below(random, 4));
			value = random_select(random);
		}
		guest_write(reg, value);
		hammer->marked_reg_writes += reg == marked_reg(vcpu);

		if (one_in(random, 16))
			guest_read(random_reg(vcpu, random), &value);
		if (one_in(random, 64))
			guest_read_pmc(random_below(random, 8), &value);
		if (one_in(random, 1024))
			guest_read_outside_pmu(random);
	}
}

/* The period is shorter than the handler, so each PMI brings on the next. */
static void guest_storm_handler(struct vcpu *vcpu)
{
	struct hammer *hammer = &hammers[vcpu->id];
	u64 period = 1 + hammer->storm_pmis % MAX_STORM_PERIOD;

	guest_ack_overflows();
	guest_end_pmi(false);
	if (!hammer->storm_pmis)
		return;
	hammer->storm_pmis--;
	guest_write(pmu_counter_reg(vcpu, 0),
		    -period & pmu_counter_mask(vcpu, 0));
}

static void guest_allow_storm(u64 pmis)
{
	hammers[guest_self()->id].storm_pmis = pmis;
}

void queue_storm(struct vcpu *vcpu, u64 pmis)
{
	struct pmu_switch sw = queue_program(vcpu, 0, EVENT_CYCLES,
					     COUNT_ALL | COUNT_INTERRUPT);

	vcpu->on_pmi = guest_storm_handler;
	queue_call(vcpu, guest_allow_storm, pmis);
	queue_call(vcpu, guest_mask_pmi, false);
	queue_arm(vcpu, 0, MAX_STORM_PERIOD);
	queue_start(vcpu, sw);
	queue_call(vcpu, guest_loop, pmis * MAX_STORM_PERIOD);
}

static void guest_change_event(u64 times)
{
	u32 select = pmu_select_reg(guest_self(), 0);

	for (u64 i = 0; i < times; i++)
		guest_write(select,
			    pmu_select(FIRST_OF_MANY_EVENTS + i, COUNT_ALL));
}

/* The module has to pool the oldest events, along with their losses. */
void queue_many_events(struct vcpu *vcpu)
{
	queue_start(vcpu, queue_program(vcpu, 0, EVENT_CYCLES, COUNT_ALL));
	queue_call(vcpu, guest_change_event, MORE_THAN_A_HISTORY_HOLDS);
}
