// SPDX-License-Identifier: GPL-2.0
/* Readers of other processes' VMs, and the actor that stalls and kills them. */
#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "stress.h"
#include "text.h"

#define MAX_VMS 64
#define MAX_REST_US 1000000

/* Leaves most of the time to the VMs, whatever the host's speed. */
static void rest(u64 start_ns, u64 *random)
{
	u64 limit = 1000 + 24 * (now_ns() - start_ns) / 1000;

	usleep(random_below(random, limit < MAX_REST_US ? limit : MAX_REST_US));
}

/* The newest VMs are the ones that live, and that are about to die. */
static bool pick_vcpu(int fd, u64 *random, u64 *vm_id, u32 *vcpu_id)
{
	struct vpmu_vm_info vms[MAX_VMS], *vm;
	struct vpmu_request request = { .out = { VPMU_ARRAY(vms, MAX_VMS) } };
	unsigned int count,
		age = random_below(random, one_in(random, 4) ? 10 : 2);

	device_ask(fd, VPMU_LIST_VMS, &request);
	count = request.out[0].count;
	if (age >= count || count > MAX_VMS)
		return false;
	vm = &vms[count - 1 - age];
	*vm_id = vm->id;
	*vcpu_id = random_below(random, vm->nr_vcpus ?: 1);
	return true;
}

static void check_snapshot(const struct snapshot *snapshot, unsigned int count)
{
	const struct vpmu_pmu *pmu = &snapshot->pmu;

	if (!pmu->method || pmu->method > VPMU_METHOD_LAST ||
	    count > MAX_COUNTERS)
		die("a snapshot has method %u and %u counters", pmu->method,
		    count);
	for (unsigned int i = 0; i < count; i++) {
		const struct vpmu_counter *counter = &snapshot->counters[i];

		if (!counter->state ||
		    counter->state > VPMU_COUNTER_STATE_UNKNOWN ||
		    counter->event.state > VPMU_EVENT_STATE_ACTIVE ||
		    counter->value & ~LOW_BITS(counter->width))
			die("counter %u has state %u, event state %u and value %#llx",
			    counter->id, counter->state, counter->event.state,
			    counter->value);
	}
}

static void take_snapshot(int fd, u64 *random)
{
	static struct snapshot snapshot;
	struct vpmu_filter filter;
	struct vpmu_request request = {
		.flags = one_in(random, 2) ? random_below(random, 4) : 0,
		.out = { VPMU_ARRAY(&snapshot.pmu, 1),
			 VPMU_ARRAY(snapshot.counters, MAX_COUNTERS) },
	};

	if (!pick_vcpu(fd, random, &request.vm_id, &request.vcpu_id) ||
	    !device_ask(fd, VPMU_GET_SNAPSHOT, &request))
		return;
	check_snapshot(&snapshot, request.out[1].count);
	COUNT(snapshots, 1);

	request = (struct vpmu_request){
		.vm_id = request.vm_id,
		.out = { VPMU_ARRAY(&filter, 1) },
	};
	device_ask(fd, VPMU_GET_FILTER, &request);
}

static void study_vcpu(int fd, u64 *random)
{
	static struct totals totals;
	struct vpmu_request request = {
		.out = { VPMU_ARRAY(&totals.all, 1),
			 VPMU_ARRAY(totals.counters, MAX_COUNTERS),
			 VPMU_ARRAY(totals.regs, MAX_REGS) },
	};

	if (!pick_vcpu(fd, random, &request.vm_id, &request.vcpu_id))
		return;
	check_records(fd, request.vm_id, request.vcpu_id, false);
	device_ask(fd, VPMU_GET_TOTALS, &request);
}

static void tail_log(int fd, u64 *random)
{
	struct pollfd changed = { .fd = fd, .events = POLLIN };
	struct follower follower = {};
	u64 generation;

	if (!pick_vcpu(fd, random, &follower.vm_id, &follower.vcpu_id))
		return;
	for (int n = random_below(random, 4); n >= 0; n--) {
		MUST(read(fd, &generation, sizeof(generation)));
		follow_log(fd, &follower, random_u64(random));
		poll(&changed, 1, 2);
	}
}

static void use_device(void (*use)(int fd, u64 *random), u64 random)
{
	for (;;) {
		int fd = device_open();

		for (int n = random_below(&random, 8); fd >= 0 && n >= 0; n--) {
			u64 start = now_ns();

			use(fd, &random);
			rest(start, &random);
		}
		if (fd >= 0)
			close(fd);
		nap();
	}
}

static void read_snapshots(u64 seed)
{
	use_device(take_snapshot, seed);
}

static void read_logs(u64 seed)
{
	use_device(tail_log, seed);
}

static void read_records(u64 seed)
{
	use_device(study_vcpu, seed);
}

/* Errors are in order, since the file can go at any time. */
static void read_slowly(const char *path, u64 *random)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	char text[8192];

	if (fd < 0)
		return;
	for (int n = 0; n < 3; n++) {
		if (read(fd, text, 1 + random_below(random, sizeof(text))) <= 0)
			break;
		if (!n)
			COUNT(files_read, 1);
		if (one_in(random, 4))
			lseek(fd, random_below(random, sizeof(text)), SEEK_SET);
		usleep(random_below(random, 5000));
	}
	close(fd);
}

/* A file of one of the VMs that the folder lists, or else the module's status. */
static char *pick_file(u64 *random)
{
	static const char *const files[] = {
		"vcpu0/counters",   "vcpu1/counters", "vcpu0/log",
		"vcpu0/extra_regs", "vcpu0/totals",   "vcpu0/history",
		"filter",
	};
	const char *file = files[random_below(random, ARRAY_SIZE(files))];
	DIR *dir = opendir(DEBUGFS);
	struct dirent *entry;
	char *path = NULL;
	u64 seen = 0;

	while (dir && (entry = readdir(dir))) {
		if (*entry->d_name == '.' || !one_in(random, ++seen))
			continue;
		free(path);
		path = format(DEBUGFS "/%s%s%s", entry->d_name,
			      entry->d_type == DT_DIR ? "/" : "",
			      entry->d_type == DT_DIR ? file : "");
	}
	if (dir)
		closedir(dir);
	return path;
}

static void read_debugfs(u64 random)
{
	for (;;) {
		u64 start = now_ns();
		char *path = READ_ONCE(shared->hold_readers) ?
				     NULL :
				     pick_file(&random);

		if (!path) {
			nap();
			continue;
		}
		read_slowly(path, &random);
		free(path);
		rest(start, &random);
	}
}

/* Waits for a few VMs to come and go, but never holds up an unloading. */
static void bide_time(u64 *random)
{
	u64 goal = READ_ONCE(shared->lifetimes) + 1 + random_below(random, 3);

	do
		nap();
	while (READ_ONCE(shared->lifetimes) < goal &&
	       !READ_ONCE(shared->hold_readers) &&
	       !READ_ONCE(shared->finished));
}

void torment_readers(u64 random)
{
	static void (*const kinds[])(u64 seed) = { read_snapshots,
						   read_snapshots, read_logs,
						   read_records, read_debugfs };
	pid_t readers[ARRAY_SIZE(kinds)];

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		readers[i] = spawn(kinds[i], random_u64(&random));
	while (!READ_ONCE(shared->finished)) {
		size_t victim = random_below(&random, ARRAY_SIZE(kinds));

		bide_time(&random);
		if (READ_ONCE(shared->hold_readers))
			continue;
		if (one_in(&random, 2)) {
			kill(readers[victim], SIGSTOP);
			COUNT(readers_stalled, 1);
			bide_time(&random);
			kill(readers[victim], SIGCONT);
		} else {
			kill(readers[victim], SIGKILL);
			reap(readers[victim]);
			COUNT(readers_killed, 1);
			readers[victim] =
				spawn(kinds[victim], random_u64(&random));
		}
	}
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		kill(readers[i], SIGKILL);
		reap(readers[i]);
	}
}
