// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "arch/defects.h"

#define INTEL (1U << VPMU_VENDOR_INTEL)
#define AMD (1U << VPMU_VENDOR_AMD)
#define ARM64 (1U << VPMU_VENDOR_ARM64)

static bool is_hidden(const struct loss_facts *facts)
{
	return arch_intel.hides_event(facts->pmu, facts->event->config);
}

static bool is_on_cycle_counter(const struct loss_facts *facts)
{
	return facts->event->counters & BIT_ULL(VPMU_COUNTER_ID_ARM64_CYCLES);
}

/* More than the event has ever counted can only be the VMM's own doing. */
static bool gained_own_count(const struct loss_facts *facts)
{
	return !(facts->loss->flags & VPMU_LOSS_LEFT_RUNNING) &&
	       facts->loss->amount / (facts->loss->episodes ?: 1) <=
		       facts->event->counted;
}

/* clang-format off */
const struct defect defects[NR_DEFECTS] = {
	[DEFECT_SHARED_THREAD] = {
		"shared-thread", INTEL | AMD | ARM64, .spares_mediated = true,
		.causes = CAUSE(FOREIGN),
		.what = "lets the counter move while it should stand still, as when another vCPU runs on the same thread",
		.workaround = "in the VMM, give each vCPU a thread of its own",
	},
	[DEFECT_LATE_OVERFLOW] = {
		"late-overflow", INTEL | AMD, .spares_mediated = true,
		.causes = CAUSE(OVERFLOW_MISSED), VPMU_LOSS_AFTER_WRITE,
		.only_delays = true,
		.what = "delays the overflow of a counter that is written while it runs",
		.workaround = "in the guest, sample instructions (perf record -e instructions), which escape this, or stop the counter for the write",
	},
	[DEFECT_EMULATED_OVERFLOW] = {
		"emulated-overflow", INTEL | AMD, "6.12", VPMU_STATUS_FIXED_EMULATION,
		.causes = CAUSE(OVERFLOW_FALSE), VPMU_LOSS_EMULATED,
		.what = "takes an instruction that it emulates for a wrap, once a running counter has been cleared",
		.workaround = "in the guest, stop the counter for the write, or subtract two readings as perf stat does",
	},
	[DEFECT_OVERFLOW_AFTER_WRITE] = {
		"overflow-after-write", INTEL | AMD, .spares_mediated = true,
		.causes = CAUSE(OVERFLOW_FALSE), VPMU_LOSS_AFTER_WRITE,
		.what = "makes a counter that is cleared while it runs overflow when it has counted as much again",
		.workaround = "in the guest, stop the counter for the write, or subtract two readings as perf stat does",
	},
	[DEFECT_HIDDEN_EVENT] = {
		"hidden-event", INTEL, "6.12", VPMU_STATUS_FIXED_HIDDEN,
		.causes = CAUSE(UNKNOWN) | CAUSE(FILTERED), .fits = is_hidden,
		.what = "refuses an event code that the guest's CPUID does not list as architectural",
		.workaround = "give the guest the host's CPUID leaf 0xa, as the host's own CPU model has it",
	},
	[DEFECT_USER_EXCLUDED] = {
		"user-mode-excluded", ARM64,
		.causes = CAUSE(USER_EXCLUDED),
		.what = "leaves user mode out after it has restarted a running counter, until the vCPU is next scheduled in",
		.workaround = "in the guest, stop the counter for a write, or write PMCR_EL0 afterwards, as perf does",
	},
	[DEFECT_RESIZED] = {
		"resized-counter", ARM64,
		.causes = CAUSE(OVERFLOW_MISSED) | CAUSE(OVERFLOW_FALSE),
		VPMU_LOSS_RESIZED,
		.what = "does not move a counter's overflow when PMCR_EL0 changes its width",
		.workaround = "in the guest, write the counter after PMCR_EL0, as perf does",
	},
	[DEFECT_FALSE_CARRY] = {
		"false-carry", ARM64,
		.causes = CAUSE(OVERFLOW_FALSE),
		VPMU_LOSS_AFTER_OVERFLOW | VPMU_LOSS_CARRY,
		.what = "carries a false second overflow into the chained counter, which adds 2^32",
		.workaround = "in the guest, drop long=1 from the event; perf extends a 32-bit counter by itself",
	},
	[DEFECT_SECOND_OVERFLOW] = {
		"second-overflow", ARM64,
		.causes = CAUSE(OVERFLOW_FALSE), VPMU_LOSS_AFTER_OVERFLOW,
		.what = "signals another overflow when a counter that has wrapped passes its start value",
		.workaround = "in the guest, write the counter after each overflow, as perf does without long=1",
	},
	[DEFECT_NO_PERIOD] = {
		"no-period", ARM64,
		.causes = CAUSE(OVERFLOW_MISSED), VPMU_LOSS_NO_PERIOD,
		.what = "never signals the overflow of a 32-bit counter that starts at 0",
		.workaround = "in the guest, start the counter at 1, or count with perf, which never starts at 0",
	},
	[DEFECT_SHORT_CYCLES] = {
		"short-cycle-counter", ARM64, "6.12",
		.causes = CAUSE(OVERFLOW_MISSED), VPMU_LOSS_SHORT,
		.fits = is_on_cycle_counter,
		.what = "never signals the cycle counter's overflow while PMCR_EL0.LC is clear",
		.workaround = "in the guest, set PMCR_EL0.LC, as perf does",
	},
	[DEFECT_WRONG_RING] = {
		"wrong-ring", ARM64,
		.causes = CAUSE(WRONG_RING),
		.what = "counts software increments at an exception level that is filtered out",
		.workaround = "in the guest, write PMSWINC_EL0 only at the levels that are to count",
	},
	[DEFECT_RESTORE_TOO_HIGH] = {
		"restore-too-high", ARM64, "7.3", VPMU_STATUS_FIXED_RESTORE,
		.causes = CAUSE(VMM_ALTERED), VPMU_LOSS_GAINED,
		.fits = gained_own_count,
		.what = "adds the count so far to a value that the VMM restores into a vCPU that has run",
		.workaround = "restore into a new VM, or restart the measurement in the guest after a restore",
	},
	[DEFECT_GLOBAL_RESET] = {
		"global-control-reset", INTEL, "6.12",
		.what = "resets the global control to 0, where hardware enables the general counters",
		.workaround = "in the guest, write PERF_GLOBAL_CTRL, as perf does",
	},
	[DEFECT_GUEST_ONLY] = {
		"guest-only", AMD, .spares_mediated = true,
		.what = "drops GuestOnly by design, so the event counts outside nested guests too",
		.workaround = "in the guest, drop the :G modifier, and count the nested guest's vCPU threads (perf stat -t)",
	},
	[DEFECT_STALE_FILTER] = {
		"stale-filter", INTEL | AMD, "6.12", VPMU_STATUS_FIXED_FILTER,
		.what = "does not start a counter when the filter that denied it is lifted",
		.workaround = "restart the measurement in the guest",
	},
	[DEFECT_CLEARING_ALIAS] = {
		"clearing-alias", ARM64, "7.3", VPMU_STATUS_FIXED_RESTORE,
		.what = "lets the VMM's restore of PMCNTENCLR_EL0 clear what it has restored in PMCNTENSET_EL0",
		.workaround = "restart the measurement in the guest after a migration",
	},
};
/* clang-format on */

bool defect_is_in(const struct defect *defect, const struct arch *arch,
		  struct host_kernel kernel)
{
	return defect->vendors & 1U << arch->vendor &&
	       !(kernel.status_flags & defect->fixed_flag) &&
	       (!defect->fixed_in ||
		strverscmp(kernel.release, defect->fixed_in) < 0);
}

const struct defect *defect_behind(const struct arch *arch,
				   struct host_kernel kernel,
				   const struct loss_facts *facts)
{
	bool mediated = facts->pmu->flags & VPMU_PMU_MEDIATED;

	for (size_t i = 0; i < NR_DEFECTS; i++) {
		const struct defect *defect = &defects[i];

		if (loss_has_cause(facts->loss, defect->causes) &&
		    (facts->loss->flags & defect->flags) == defect->flags &&
		    defect_is_in(defect, arch, kernel) &&
		    !(mediated && defect->spares_mediated) &&
		    (!defect->fits || defect->fits(facts)))
			return defect;
	}
	return NULL;
}
