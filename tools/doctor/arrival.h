/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What became of a vCPU's PMU on its way here, in a migration or a restore. The
 * account begins with the state that arrived, so it cannot tell.
 */
#ifndef VPMU_DOCTOR_ARRIVAL_H
#define VPMU_DOCTOR_ARRIVAL_H

#include "doctor/context.h"

/* The VMM's last write to @reg that KVM did not take; time_ns is 0 if none. */
struct vpmu_access refused_restore(const struct context *ctx,
				   const struct vpmu_reg_totals *reg);
/* Whether the guest is worse off for it. */
bool refusal_loses_state(const struct context *ctx,
			 const struct vpmu_reg_totals *reg,
			 const struct vpmu_access *access);
bool vmm_lost_state(const struct context *ctx);

/* The guest's write that shows it to rely on a counter that it has not set up. */
struct vpmu_access use_without_setup(const struct context *ctx);

/* Whether a restore has disabled the counter, and whether no reset has come since. */
bool restore_disabled(const struct context *ctx);
bool undone_restore_stands(const struct context *ctx);

#endif
