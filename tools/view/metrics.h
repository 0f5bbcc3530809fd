/* SPDX-License-Identifier: GPL-2.0 */
#ifndef VPMU_VIEW_METRICS_H
#define VPMU_VIEW_METRICS_H

#include "doctor/doctor.h"

enum metrics_flags {
	METRICS_PER_VCPU = 1 << 0,
	METRICS_DEAD_IN_FULL = 1 << 1, /* not only their faults */
};

/* Prometheus's text format, for the caller to free. */
char *metrics_format(const struct model *model,
		     const struct diagnosis *diagnosis, unsigned int flags);

#endif
