/* SPDX-License-Identifier: GPL-2.0 */
/* What holds of the module's answers whatever the guest did. Each dies otherwise. */
#ifndef SELFTEST_STRESS_INVARIANTS_H
#define SELFTEST_STRESS_INVARIANTS_H

#include "device.h"

void check_history(const struct account *account);
void check_refusal(const struct vpmu_refusal *refusal);
void check_cmdline(const struct vpmu_cmdline *cmdline);

#endif
