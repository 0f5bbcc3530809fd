// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <string.h>
#include <sys/ioctl.h>

#include "invariants.h"
#include "stress.h"

#define MAX_RECORDS 512
#define MAX_REFUSALS 32

int device_open(void)
{
	int fd;

	if (READ_ONCE(shared->hold_readers))
		return -1;
	fd = open(VPMU_DEVICE, O_RDONLY | O_CLOEXEC);
	if (fd < 0 && errno != ENOENT && errno != ENODEV && errno != ENXIO)
		die("cannot open " VPMU_DEVICE ": %s", strerror(errno));
	return fd;
}

/* vpmu_status() would keep a descriptor open, and so the module loaded. */
static bool lacks_hooks(int fd)
{
	struct vpmu_status status;
	struct vpmu_request request = { .size = sizeof(request),
					.out = { VPMU_ARRAY(&status, 1) } };

	MUST(ioctl(fd, VPMU_GET_STATUS, &request));
	return status.missing_hooks;
}

/* A host may lack a hook that the history needs. */
static bool is_excused(int fd, unsigned long command, int err)
{
	return err == ENOENT ||
	       (err == EOPNOTSUPP && command == VPMU_GET_HISTORY &&
		lacks_hooks(fd));
}

bool device_ask(int fd, unsigned long command, struct vpmu_request *request)
{
	int err;

	request->size = sizeof(*request);
	if (!ioctl(fd, command, request))
		return true;
	err = errno;
	if (!is_excused(fd, command, err))
		die("ioctl %#lx for VM %llu: %s", command, request->vm_id,
		    strerror(err));
	return false;
}

static void read_history(int fd, u64 vm_id, u32 vcpu_id)
{
	static struct account a;
	struct vpmu_request request = {
		.vm_id = vm_id,
		.vcpu_id = vcpu_id,
		.out = { VPMU_ARRAY(a.events, ARRAY_SIZE(a.events)),
			 VPMU_ARRAY(a.losses, ARRAY_SIZE(a.losses)),
			 VPMU_ARRAY(a.holders, ARRAY_SIZE(a.holders)) },
	};

	if (!device_ask(fd, VPMU_GET_HISTORY, &request))
		return;
	a.nr_events = request.out[0].count;
	a.nr_losses = request.out[1].count;
	a.nr_holders = request.out[2].count;
	check_history(&a);
	COUNT(histories, !!a.nr_events);
	COUNT(pools, a.nr_events && (a.events[0].flags & VPMU_HISTORY_POOLED));
	COUNT(losses, a.nr_losses);
	COUNT(holders, a.nr_holders);
}

static void read_refusals(int fd, u64 vm_id, u32 vcpu_id)
{
	struct vpmu_refusal refusals[MAX_REFUSALS];
	struct vpmu_request request = {
		.vm_id = vm_id,
		.vcpu_id = vcpu_id,
		.out = { VPMU_ARRAY(refusals, MAX_REFUSALS) },
	};

	if (!device_ask(fd, VPMU_GET_REFUSALS, &request))
		return;
	if (request.out[0].count > MAX_REFUSALS)
		die("a vCPU has %u refusals", request.out[0].count);
	for (unsigned int i = 0; i < request.out[0].count; i++)
		check_refusal(&refusals[i]);
	COUNT(refusals, request.out[0].count);
}

/* Only a VM of ours is known to have this program's command line, if any. */
static void read_cmdline(int fd, u64 vm_id, bool ours)
{
	static struct vpmu_cmdline cmdline;
	struct vpmu_request request = {
		.vm_id = vm_id,
		.out = { VPMU_ARRAY(&cmdline, 1) },
	};

	if (!device_ask(fd, VPMU_GET_CMDLINE, &request))
		return;
	check_cmdline(&cmdline);
	if (!ours || !cmdline.size)
		return;
	if (strncmp(cmdline.text, program_invocation_name,
		    sizeof(cmdline.text)))
		die("VM %llu has another program's command line", vm_id);
	COUNT(cmdlines, 1);
}

static void read_vcpus(int fd, u64 vm_id)
{
	struct vpmu_vcpu_info vcpus[MAX_STRESS_VCPUS] = {};
	struct vpmu_request request = {
		.vm_id = vm_id,
		.out = { VPMU_ARRAY(vcpus, MAX_STRESS_VCPUS) },
	};

	if (!device_ask(fd, VPMU_LIST_VCPUS, &request))
		return;
	for (u32 i = 1; i < request.out[0].count && i < MAX_STRESS_VCPUS; i++)
		if (vcpus[i].id == vcpus[i - 1].id ||
		    vcpus[i].index == vcpus[i - 1].index)
			die("vCPU %u is listed twice", vcpus[i].id);
}

void check_records(int fd, u64 vm_id, u32 vcpu_id, bool ours)
{
	read_history(fd, vm_id, vcpu_id);
	read_refusals(fd, vm_id, vcpu_id);
	read_cmdline(fd, vm_id, ours);
	read_vcpus(fd, vm_id);
}

static void check_record(struct follower *follower,
			 const struct vpmu_record *record)
{
	bool marked = record->type == VPMU_RECORD_WRITE &&
		      record->value >> 32 == MARK >> 32;

	if (record->seq != follower->cursor)
		die("record %llu came in place of %llu", record->seq,
		    follower->cursor);
	if (!record->type || record->type > VPMU_RECORD_RESET ||
	    record->origin > VPMU_ORIGIN_VMM ||
	    record->outcome >= VPMU_NR_OUTCOMES || record->pad ||
	    !record->time_ns)
		die("record %llu is malformed", record->seq);
	if (!marked)
		return;
	if ((u32)record->value <= follower->last_mark)
		die("record %llu has mark %u, after mark %u", record->seq,
		    (u32)record->value, follower->last_mark);
	follower->last_mark = record->value;
}

bool follow_log(int fd, struct follower *follower, unsigned int room)
{
	static struct vpmu_record records[MAX_RECORDS];
	struct vpmu_request request = {
		.vm_id = follower->vm_id,
		.vcpu_id = follower->vcpu_id,
		.cursor = follower->cursor,
		.out = { VPMU_ARRAY(records, 1 + room % MAX_RECORDS) },
	};
	unsigned int count;

	if (!device_ask(fd, VPMU_READ_LOG, &request))
		return false;
	count = request.out[0].count;
	follower->lost += request.lost;
	follower->cursor += request.lost;
	for (unsigned int i = 0; i < count; i++, follower->cursor++)
		check_record(follower, &records[i]);
	follower->read += count;
	if (request.cursor != follower->cursor)
		die("the cursor went to %llu, not to %llu", request.cursor,
		    follower->cursor);
	return count || request.lost;
}
