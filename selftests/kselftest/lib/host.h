/* SPDX-License-Identifier: GPL-2.0 */
/* Facts about the host, and what a test may do to its own threads. */
#ifndef SELFTEST_HOST_H
#define SELFTEST_HOST_H

#include <sys/types.h>

#include "util.h"

bool host_has_kvm(void);
/* Why the library's VMs cannot run here, or cannot be counted in; or NULL. */
const char *host_kvm_obstacle(void);
bool host_has_vpmu(void); /* KVM can give a guest a PMU */
bool host_is_mediated(void);
/* KVM's vendor module, or NULL if the architecture has none. */
const char *host_vendor_module(void);
/* A word from the reason why vpmu_offcore must refuse this host, or NULL. */
const char *host_offcore_obstacle(void);

bool module_is_loaded(const char *name);
/* False also if there is no such parameter. */
bool module_param_is_on(const char *module, const char *param);

/* The CPUs that the test was started on, numbered from 0. */
unsigned int host_nr_cpus(void);
int host_cpu(unsigned int nth);
void pin_thread(pid_t tid, unsigned int nth); /* 0: this thread */

/* The state letter in /proc, such as 'R' or 'S'. */
char thread_state(pid_t tid);

/*
 * Pins this thread, and so those it starts later, to one CPU and takes all of
 * that CPU's counters with pinned host events. That hurts every VM there: use
 * REQUIRE_DISRUPTIVE().
 */
void host_take_counters(void);
/* The same for one counter, and the extra register that raw @event needs. */
void host_take_extra_reg(u64 event, u64 value);
void host_release_counters(void);

/* Becomes user and group 65534, without capabilities. */
void drop_privileges(void);
/* Stays root, so that file modes still let the test in. */
void keep_capabilities(u64 mask);

/*
 * kernel_log_open() starts at the end of the log. kernel_log_read() returns the
 * messages since then, or since the last call, that are at least as severe as
 * @level (LOG_WARNING, say).
 */
int kernel_log_open(void);
char *kernel_log_read(int fd, int level);

#endif
