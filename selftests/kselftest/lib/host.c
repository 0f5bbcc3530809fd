// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <glob.h>
#include <grp.h>
#include <limits.h>
#include <linux/capability.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "host.h"
#include "hostwide.h"
#include "internal.h"

#define NOBODY 65534

static cpu_set_t initial_cpus;
static int taken_counters[64];
static unsigned int nr_taken;

bool host_has_kvm(void)
{
	return !access("/dev/kvm", R_OK | W_OK);
}

/* Each kind of core has a PMU of its own, which lists its CPUs. */
static bool has_mixed_cores(void)
{
	glob_t pmus = {};
	bool mixed;

	glob("/sys/bus/event_source/devices/*/cpus", GLOB_NOSORT, NULL, &pmus);
	mixed = pmus.gl_pathc > 1;
	globfree(&pmus);
	return mixed;
}

const char *host_kvm_obstacle(void)
{
	if (!host_has_kvm())
		return "needs access to /dev/kvm";
	if (has_mixed_cores())
		return "needs cores of one kind";
	return arch_kvm_obstacle();
}

bool module_is_loaded(const char *name)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "/sys/module/%s/initstate", name);
	return !access(path, F_OK);
}

bool module_param_is_on(const char *module, const char *param)
{
	char path[PATH_MAX], *value;
	bool on;

	snprintf(path, sizeof(path), "/sys/module/%s/parameters/%s", module,
		 param);
	value = __read_file(path);
	on = value && (*value == 'Y' || *value == '1');
	free(value);
	return on;
}

static __attribute__((constructor)) void remember_cpus(void)
{
	MUST(sched_getaffinity(0, sizeof(initial_cpus), &initial_cpus));
}

unsigned int host_nr_cpus(void)
{
	return CPU_COUNT(&initial_cpus);
}

int host_cpu(unsigned int nth)
{
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
		if (CPU_ISSET(cpu, &initial_cpus) && !nth--)
			return cpu;
	die("the test asks for more CPUs than it requires");
}

void pin_thread(pid_t tid, unsigned int nth)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(host_cpu(nth), &set);
	MUST(sched_setaffinity(tid, sizeof(set), &set));
}

char thread_state(pid_t tid)
{
	char path[PATH_MAX], *stat, state;

	snprintf(path, sizeof(path), "/proc/%d/task/%d/stat", tid, tid);
	stat = read_file(path);
	state = strrchr(stat, ')')[2];
	free(stat);
	return state;
}

static bool take_counter(u32 type, u64 config, u64 config1)
{
	struct perf_event_attr attr = {
		.type = type,
		.size = sizeof(attr),
		.config = config,
		.config1 = config1,
		.pinned = 1,
	};
	u64 count;
	int fd;

	check_guarded();
	fd = syscall(SYS_perf_event_open, &attr, -1, host_cpu(0), -1,
		     PERF_FLAG_FD_CLOEXEC);
	if (fd < 0)
		return false;
	/* A pinned event that found no counter reads as end of file. */
	if (read(fd, &count, sizeof(count)) <= 0) {
		close(fd);
		return false;
	}
	taken_counters[nr_taken++] = fd;
	return true;
}

void host_take_counters(void)
{
	/* Between them, these reach the fixed counters too. */
	static const u64 events[] = {
		PERF_COUNT_HW_INSTRUCTIONS,
		PERF_COUNT_HW_CPU_CYCLES,
		PERF_COUNT_HW_REF_CPU_CYCLES,
	};

	pin_thread(0, 0);
	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		while (nr_taken < ARRAY_SIZE(taken_counters) &&
		       take_counter(PERF_TYPE_HARDWARE, events[i], 0))
			;
	if (!nr_taken)
		die("cannot take any host counter: %s", strerror(errno));
}

void host_take_extra_reg(u64 event, u64 value)
{
	pin_thread(0, 0);
	if (!take_counter(PERF_TYPE_RAW, event, value))
		die("cannot count event %#llx on the host", event);
}

void host_release_counters(void)
{
	while (nr_taken)
		close(taken_counters[--nr_taken]);
}

void drop_privileges(void)
{
	MUST(setgroups(0, NULL));
	MUST(setresgid(NOBODY, NOBODY, NOBODY));
	MUST(setresuid(NOBODY, NOBODY, NOBODY));
}

void keep_capabilities(u64 mask)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[2];

	MUST(syscall(SYS_capget, &header, sets));
	sets[0].effective = sets[0].permitted & mask;
	sets[1].effective = sets[1].permitted & (mask >> 32);
	MUST(syscall(SYS_capset, &header, sets));
}

int kernel_log_open(void)
{
	int fd = MUST(open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC));

	MUST(lseek(fd, 0, SEEK_END));
	return fd;
}

char *kernel_log_read(int fd, int level)
{
	char record[8192], *text;
	ssize_t length;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	/* Each read gives "priority,sequence,time,flags;message\n". */
	while ((length = read(fd, record, sizeof(record) - 1)) > 0) {
		record[length] = '\0';
		if (strtol(record, NULL, 10) <= level)
			fputs(strchr(record, ';') + 1, out);
	}
	if (errno != EAGAIN)
		die("cannot read the kernel log: %s", strerror(errno));
	fclose(out);
	return text;
}
