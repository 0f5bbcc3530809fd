// SPDX-License-Identifier: GPL-2.0
/* What an administrator can do to a host while its VMs run. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "host.h"
#include "hostwide.h"
#include "stress.h"
#include "text.h"

#define TRACE_EVENTS TRACEFS "/events/vpmu/enable"

static bool is_writable(const char *path)
{
	return !access(path, W_OK);
}

static bool try_unload(const char *name)
{
	int err = __module_unload(name);

	if (err && err != -EAGAIN)
		die("cannot unload %s: %s", name, strerror(-err));
	return !err;
}

static void hold_vms(void)
{
	__atomic_store_n(&shared->hold_vms, true, __ATOMIC_SEQ_CST);
	WAIT_FOR(!__atomic_load_n(&shared->vms_starting, __ATOMIC_SEQ_CST));
}

static bool unload_under_a_vm(void)
{
	let_a_vm_start();
	if (try_unload("vpmu"))
		return true;
	nap();
	return false;
}

static bool reload_vpmu(u64 *random)
{
	char *params = format("log_records=%u", 16 << random_below(random, 7));

	WRITE_ONCE(shared->hold_readers, true);
	WAIT_FOR(unload_under_a_vm());
	WRITE_ONCE(shared->hold_readers, false);
	let_vms_pass(one_in(random, 4));
	let_a_vm_start();
	/* A second VM is often being created while the probes are attached. */
	allow_vms(1 + one_in(random, 2));
	module_load("vpmu", params);
	free(params);
	return true;
}

/* Readers go on, with whatever they have kept of the last VMs. */
static bool reload_vendor_module(u64 *random)
{
	const char *vendor = host_vendor_module();

	if (!vendor || !module_is_loaded(vendor) ||
	    !module_is_available(vendor))
		return false;
	hold_vms();
	WAIT_FOR(try_unload(vendor));
	usleep(random_below(random, 50000));
	module_load(vendor, NULL);
	WRITE_ONCE(shared->hold_vms, false);
	return true;
}

static bool lend_offcore(u64 *random)
{
	if (!module_is_available(OFFCORE) || host_offcore_obstacle())
		return false;
	module_load(OFFCORE, "vms=all");
	let_vms_pass(1 + one_in(random, 4));
	/* Both are refused while a guest relies on the registers. */
	if (one_in(random, 2))
		__write_file("/sys/module/" OFFCORE "/parameters/vms", "\n");
	hold_vms();
	WAIT_FOR(try_unload(OFFCORE));
	WRITE_ONCE(shared->hold_vms, false);
	return true;
}

static bool unplug_cpu(u64 *random)
{
	bool possible;
	char *path;

	if (host_nr_cpus() < 2)
		return false;
	path = format("/sys/devices/system/cpu/cpu%d/online", host_cpu(1));
	possible = is_writable(path);
	if (possible) {
		host_set(path, "0");
		let_vms_pass(random_below(random, 2));
		host_set(path, "1");
	}
	free(path);
	return possible;
}

static bool disarm_kprobes(u64 *random)
{
	if (!is_writable(KPROBES_ENABLED))
		return false;
	COUNT(kprobe_switches, 1);
	host_set(KPROBES_ENABLED, "0");
	let_vms_pass(random_below(random, 3));
	host_set(KPROBES_ENABLED, "1");
	COUNT(kprobe_switches, 1);
	return true;
}

/* Gives a switch the @value that it does not have by default, for a moment. */
static bool switch_briefly(const char *path, bool value, u64 *random)
{
	if (!is_writable(path))
		return false;
	host_set(path, value ? "1" : "0");
	let_vms_pass(1 + random_below(random, 2));
	host_set(path, value ? "0" : "1");
	return true;
}

static bool trace(u64 *random)
{
	return switch_briefly(TRACE_EVENTS, true, random);
}

static bool count_rdpmc(u64 *random)
{
	return switch_briefly(COUNT_RDPMC, false, random);
}

static bool steal_counters(u64 *random)
{
	if (!host_has_vpmu() || host_is_mediated())
		return false;
	host_take_counters();
	let_vms_pass(1 + random_below(random, 2));
	host_release_counters();
	return true;
}

static struct disruption {
	const char *name;
	bool (*cause)(u64 *random); /* false if this host does not allow it */
	u64 in_full_run;
	u64 left, done;
} disruptions[] = {
	{ "loads of vpmu", reload_vpmu, 200 },
	{ "loads of " OFFCORE, lend_offcore, 200 },
	{ "loads of the vendor module", reload_vendor_module, 20 },
	{ "CPUs unplugged", unplug_cpu, 50 },
	{ "times with kprobes off", disarm_kprobes, 200 },
	{ "times with trace events on", trace, 50 },
	{ "times with count_rdpmc off", count_rdpmc, 50 },
	{ "times with the counters stolen", steal_counters, 100 },
};

static struct disruption *pick_disruption(u64 nth)
{
	struct disruption *disruption = disruptions;

	for (; nth >= disruption->left; disruption++)
		nth -= disruption->left;
	return disruption;
}

void disrupt_host(u64 random)
{
	struct disruption *end = disruptions + ARRAY_SIZE(disruptions), *each;
	u64 left = 0, all;

	if (module_is_loaded(OFFCORE))
		module_unload(OFFCORE);
	for (each = disruptions; each < end; each++) {
		each->left = stress_quota(each->in_full_run);
		left += each->left;
	}
	for (all = left; left;) {
		u64 due = stress_quota(FULL_LIFETIMES) * (all - left) / all;

		/* Most VMs pass during disruptions, and the rest between them. */
		let_vms_pass(READ_ONCE(shared->lifetimes) < due);
		let_a_vm_start();
		each = pick_disruption(random_below(&random, left));
		if (each->cause(&random)) {
			each->done++;
			each->left--;
			left--;
		} else {
			left -= each->left;
			each->left = 0;
		}
	}
	for (each = disruptions; each < end; each++)
		printf("# %llu %s\n", each->done, each->name);
}
