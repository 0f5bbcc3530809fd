/* SPDX-License-Identifier: GPL-2.0 */
#ifndef VPMU_PROBE_H
#define VPMU_PROBE_H

#include <linux/ftrace.h>
#include <linux/kprobes.h>
#include <linux/tracepoint.h>

#include "compat.h"

/*
 * One place in the kernel that we attach to. It is a tracepoint if it has
 * @on_trace, an ftrace callback if it has @on_call, and otherwise a kretprobe.
 * Of the three, root can switch off only kretprobes.
 */
struct vpmu_probe {
	const char *name;

	void *on_trace;
	struct tracepoint *tracepoint; /* if NULL, a built-in one by @name */

	void (*on_call)(struct ftrace_regs *fregs);
	bool preemptible; /* @on_call does not need preemption disabled */

	kretprobe_handler_t on_entry; /* returns 1 to skip @on_return */
	kretprobe_handler_t on_return;
	size_t data_size;
	unsigned int extra_instances;

	bool attached;
	u64 missed_before; /* in earlier attachments */
	union {
		struct ftrace_ops ops;
		struct kretprobe kretprobe;
	};
};

#define vpmu_call_arg(fregs, n) ((void *)vpmu_ftrace_argument(fregs, n))
#define vpmu_entry_arg(regs, n) ((void *)regs_get_kernel_argument(regs, n))

/*
 * How many threads can be inside a function that has a kretprobe. objpool gives
 * every CPU room for all instances, so only an upper limit keeps the memory
 * linear in the number of CPUs.
 */
static inline unsigned int vpmu_nr_instances(void)
{
	return clamp(8 * num_possible_cpus(), 128U, 512U);
}

/* The caller serialises these three for each probe. The first two sleep. */
int vpmu_probe_attach(struct vpmu_probe *probe);
void vpmu_probe_detach(struct vpmu_probe *probe);
u64 vpmu_probe_nr_missed(struct vpmu_probe *probe);

#endif /* VPMU_PROBE_H */
