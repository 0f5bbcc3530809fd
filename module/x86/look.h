/* SPDX-License-Identifier: GPL-2.0 */
/* What the history needs to know of a counter; the parts that hot paths share. */
#ifndef VPMU_X86_LOOK_H
#define VPMU_X86_LOOK_H

#include <linux/bitfield.h>

#include "pmu.h"
#include "record/account.h"
#include "state/event.h"

#define SELECT_CONTROLS                                                  \
	(ARCH_PERFMON_EVENTSEL_USR | ARCH_PERFMON_EVENTSEL_OS |          \
	 ARCH_PERFMON_EVENTSEL_PIN_CONTROL | ARCH_PERFMON_EVENTSEL_INT | \
	 ARCH_PERFMON_EVENTSEL_ENABLE)

#define SELECT_RINGS (ARCH_PERFMON_EVENTSEL_USR | ARCH_PERFMON_EVENTSEL_OS)

static __always_inline u8 global_part(struct kvm_pmu *pmu, unsigned int id)
{
	return !vpmu_has_global_ctrl(pmu) || (pmu->global_ctrl & BIT(id)) ?
		       VPMU_PART_GLOBAL :
		       0;
}

static __always_inline void look_at_select(struct kvm_pmu *pmu,
					   struct kvm_pmc *pmc, unsigned int id,
					   struct vpmu_look *look)
{
	static const u16 fixed_events[] = { 0xc0, 0x3c, 0x300, 0x400 };
	bool enabled = true;

	BUILD_BUG_ON(VPMU_HISTORY_USER != 1 || VPMU_HISTORY_KERNEL != 2);
	if (id < VPMU_FIRST_FIXED) {
		look->config = pmc->eventsel & ~SELECT_CONTROLS;
		look->flags = FIELD_GET(SELECT_RINGS, pmc->eventsel);
		enabled = pmc->eventsel & ARCH_PERFMON_EVENTSEL_ENABLE;
	} else {
		u64 field = vpmu_fixed_field(pmu->fixed_ctr_ctrl, id);

		look->config = fixed_events[(id - VPMU_FIRST_FIXED) % 4];
		look->flags =
			(field & VPMU_FIXED_USER ? VPMU_HISTORY_USER : 0) |
			(field & VPMU_FIXED_KERNEL ? VPMU_HISTORY_KERNEL : 0);
	}
	look->enables = global_part(pmu, id);
	if (enabled && look->flags)
		look->enables |= VPMU_PART_ENABLE;
}

static __always_inline bool has_running_event(struct kvm_pmc *pmc)
{
	return pmc->perf_event && !pmc->is_paused;
}

/* For a counter with an event. PEBS reloads the counter by itself. */
static __always_inline bool overflows_show(struct kvm_pmu *pmu,
					   struct kvm_pmc *pmc)
{
	return !pmc->perf_event->attr.precise_ip &&
	       (vpmu_has_global_ctrl(pmu) || pmc->intr);
}

/* The last part of a look, when it has the mask and the event's count. */
static __always_inline void look_at_value(struct kvm_pmc *pmc,
					  struct vpmu_look *look)
{
	look->emulated = vpmu_emulated_count(pmc);
	look->value = (pmc->counter + look->emulated + look->count) &
		      look->mask;
}

#endif /* VPMU_X86_LOOK_H */
