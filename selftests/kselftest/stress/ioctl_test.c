// SPDX-License-Identifier: GPL-2.0
/*
 * Fuzzes /dev/vpmu. Each request starts out valid and then gets up to three
 * flaws. From the uapi's rules alone, the test works out which errors the module
 * may give and which bytes it may write.
 */
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "long_test.h"
#include "stress.h"

#define FULL_REQUESTS 200000
#define NR_ARRAYS 3
#define MAX_STRIDE 4096
#define MAX_CAPACITY 6
#define MAX_TAIL 64
#define UNTOUCHED 0xa5
#define NO_SUCH_VM (1ULL << 62)
#define NO_SUCH_VCPU 1000

#define USES_VM 0x1
#define USES_VCPU 0x2
#define USES_CURSOR 0x4
#define USES_FLAGS 0x8
#define SIZE(type) sizeof(struct vpmu_##type)

static const struct call {
	unsigned long command;
	unsigned int uses;
	size_t sizes[NR_ARRAYS];
} calls[] = {
	{ VPMU_GET_STATUS, 0, { SIZE(status) } },
	{ VPMU_LIST_VMS, 0, { SIZE(vm_info) } },
	{ VPMU_LIST_VCPUS, USES_VM, { SIZE(vcpu_info) } },
	{ VPMU_GET_FILTER, USES_VM, { SIZE(filter), SIZE(filter_entry) } },
	{ VPMU_GET_SNAPSHOT,
	  USES_VM | USES_VCPU | USES_FLAGS,
	  { SIZE(pmu), SIZE(counter) } },
	{ VPMU_GET_TOTALS,
	  USES_VM | USES_VCPU,
	  { SIZE(totals), SIZE(counter_totals), SIZE(reg_totals) } },
	{ VPMU_READ_LOG, USES_VM | USES_VCPU | USES_CURSOR, { SIZE(record) } },
	{ VPMU_GET_HISTORY,
	  USES_VM | USES_VCPU,
	  { SIZE(event_history), SIZE(loss), SIZE(holder) } },
	{ VPMU_GET_REFUSALS, USES_VM | USES_VCPU, { SIZE(refusal) } },
	{ VPMU_GET_CMDLINE, USES_VM, { SIZE(cmdline) } },
};

struct attempt {
	const struct call *call;
	unsigned long command;
	struct {
		struct vpmu_request request;
		u8 tail[MAX_TAIL];
	} sent;
	bool unreadable; /* the request itself */
	bool must_fail;
	u64 errors; /* a bit for each errno that would be right */
};

/* Each buffer ends where an unmapped page starts. */
static u8 *buffer_ends[NR_ARRAYS];
static u64 vm_ids[3], random_state;

static u64 below(u64 limit)
{
	return random_below(&random_state, limit);
}

static u64 nonzero(unsigned int bits)
{
	return (random_edgy(&random_state) & LOW_BITS(bits)) ?: 1;
}

static void map_buffers(void)
{
	size_t page = getpagesize();
	size_t size = (MAX_CAPACITY * MAX_STRIDE + page - 1) / page * page;

	for (int i = 0; i < NR_ARRAYS; i++) {
		u8 *start = mmap(NULL, size + page, PROT_READ | PROT_WRITE,
				 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

		if (start == MAP_FAILED)
			die("out of memory");
		buffer_ends[i] = start + size;
		MUST(mprotect(buffer_ends[i], page, PROT_NONE));
	}
}

static size_t size_of(const struct vpmu_array *array)
{
	return (size_t)array->capacity * array->stride;
}

static void make_array(struct vpmu_array *array, size_t element, u8 *end)
{
	array->capacity = below(MAX_CAPACITY + 1);
	array->stride = below(2) ? element : 8 + 8 * below(element / 4);
	if (!below(64) || array->stride > MAX_STRIDE)
		array->stride = MAX_STRIDE;
	array->addr = (u64)(end - size_of(array));
	memset(end - size_of(array), UNTOUCHED, size_of(array));
}

static void make_valid(struct attempt *attempt)
{
	const struct call *call = &calls[below(ARRAY_SIZE(calls))];
	struct vpmu_request *request = &attempt->sent.request;

	*attempt = (struct attempt){ .call = call, .command = call->command };
	request->size = sizeof(*request) + (below(4) ? 0 : below(MAX_TAIL));
	if (call->uses & USES_VM)
		request->vm_id = vm_ids[below(ARRAY_SIZE(vm_ids))];
	if (call->uses & USES_VCPU)
		request->vcpu_id = below(2);
	if (call->uses & USES_CURSOR)
		request->cursor = below(2);
	if (call->uses & USES_FLAGS)
		request->flags = below(4);
	for (int i = 0; i < NR_ARRAYS && call->sizes[i]; i++)
		make_array(&request->out[i], call->sizes[i], buffer_ends[i]);
}

/* Each returns the error that it calls for, negative if that may not come. */
static int spoil_header(struct attempt *attempt)
{
	struct vpmu_request *request = &attempt->sent.request;

	switch (below(6)) {
	case 0:
		attempt->command =
			below(2) ?
				attempt->call->command ^ BIT_ULL(4 + below(4)) :
				calls[ARRAY_SIZE(calls) - 1].command + 1;
		return ENOTTY;
	case 1:
		attempt->unreadable = true;
		return EFAULT;
	case 2:
		request->size = below(sizeof(*request));
		return EINVAL;
	case 3:
		request->size = sizeof(attempt->sent);
		attempt->sent.tail[below(MAX_TAIL)] = nonzero(8);
		return E2BIG;
	case 4:
		request->flags |= nonzero(30) << 2;
		return EINVAL;
	default:
		request->pad = nonzero(32);
		return EINVAL;
	}
}

static int spoil_target(struct attempt *attempt)
{
	struct vpmu_request *request = &attempt->sent.request;
	unsigned int uses = attempt->call->uses;

	switch (below(5)) {
	case 0:
		request->vm_id = NO_SUCH_VM | nonzero(64);
		return uses & USES_VM ? ENOENT : EINVAL;
	case 1:
		request->vcpu_id = NO_SUCH_VCPU | nonzero(32);
		return uses & USES_VCPU ? ENOENT : EINVAL;
	case 2:
		request->cursor = BIT_ULL(40 + below(24)) | nonzero(64);
		/* For a snapshot that is not waited for, it is a time. */
		return request->flags & VPMU_REQUEST_NO_WAIT &&
				       uses & USES_FLAGS ?
			       0 :
			       EINVAL;
	case 3:
		request->lost = nonzero(64);
		return uses & USES_CURSOR ? 0 : EINVAL;
	default:
		request->flags |= VPMU_REQUEST_NO_IPI;
		return uses & USES_FLAGS ? 0 : EINVAL;
	}
}

static int spoil_array(struct attempt *attempt)
{
	unsigned int i = below(NR_ARRAYS);
	struct vpmu_array *array = &attempt->sent.request.out[i];
	bool used = attempt->call->sizes[i];

	switch (below(4)) {
	case 0:
		array->pad = nonzero(32);
		return EINVAL;
	case 1:
		array->stride = nonzero(32) | BIT_ULL(below(2) ? below(3) : 13);
		return used && !array->capacity ? -EINVAL : EINVAL;
	case 2:
		/* Unmapped, or the kernel's: an error if there are results. */
		array->addr = below(2) ? (u64)buffer_ends[i] : -nonzero(40);
		return used ? -EFAULT : EINVAL;
	default:
		/* The results that do not fit run into the unmapped page. */
		array->capacity = nonzero(32) | BIT_ULL(8 + below(24));
		return used ? -EFAULT : EINVAL;
	}
}

static void spoil(struct attempt *attempt)
{
	static int (*const flaws[])(struct attempt *) = {
		spoil_header,
		spoil_target,
		spoil_array,
	};
	int err = flaws[below(ARRAY_SIZE(flaws))](attempt);

	attempt->must_fail |= err > 0;
	attempt->errors |= BIT_ULL(abs(err));
}

static bool is_filled(const u8 *start, const u8 *end, u8 byte)
{
	while (start < end && *start == byte)
		start++;
	return start >= end;
}

static const char *check_array(const struct vpmu_array *sent,
			       const struct vpmu_array *got, size_t element)
{
	u32 written = got->count < sent->capacity ? got->count : sent->capacity;
	const u8 *at = (u8 *)sent->addr, *end = at + size_of(sent);

	if (got->addr != sent->addr || got->capacity != sent->capacity ||
	    got->stride != sent->stride || got->pad || (!element && got->count))
		return "changed the description of an array";
	for (; written; written--, at += sent->stride) {
		if (is_filled(at, at + sent->stride, UNTOUCHED))
			return "left out a result";
		if (!is_filled(at + element, at + sent->stride, 0))
			return "did not fill a long element with zeros";
	}
	return is_filled(at, end, UNTOUCHED) ? NULL : "wrote past its results";
}

/* Returns what the module did wrong, or NULL. */
static const char *judge(const struct attempt *attempt, int err,
			 const struct vpmu_request *got)
{
	const struct vpmu_request *sent = &attempt->sent.request;
	const char *wrong = NULL;

	if (err)
		return err < 64 && attempt->errors & BIT_ULL(err) ?
			       NULL :
			       strerror(err);
	if (attempt->must_fail)
		return "accepted a bad request";
	if (attempt->call->uses & USES_CURSOR &&
	    got->cursor != sent->cursor + got->out[0].count + got->lost)
		return "moved the cursor wrongly";
	for (int i = 0; i < NR_ARRAYS && !attempt->errors && !wrong; i++)
		wrong = check_array(&sent->out[i], &got->out[i],
				    attempt->call->sizes[i]);
	return wrong;
}

static void describe(const struct attempt *attempt)
{
	const struct vpmu_request *request = &attempt->sent.request;

	printf("# ioctl %#lx size %u flags %#x vm %#llx vcpu %#x pad %#x cursor %#llx\n",
	       attempt->command, request->size, request->flags, request->vm_id,
	       request->vcpu_id, request->pad, request->cursor);
	for (int i = 0; i < NR_ARRAYS; i++)
		printf("# out[%d]: addr %#llx capacity %#x stride %#x pad %#x\n",
		       i, request->out[i].addr, request->out[i].capacity,
		       request->out[i].stride, request->out[i].pad);
}

/* Returns whether the module accepted the request. */
static bool try_request(int fd)
{
	struct attempt attempt;
	typeof(attempt.sent) got;
	const char *wrong;
	int err = 0;

	make_valid(&attempt);
	for (int flaws = below(2) ? 0 : 1 + below(3); flaws; flaws--)
		spoil(&attempt);
	got = attempt.sent;
	if (ioctl(fd, attempt.command,
		  attempt.unreadable ? (void *)(buffer_ends[0] - below(4)) :
				       &got))
		err = errno;
	wrong = judge(&attempt, err, &got.request);
	if (wrong) {
		describe(&attempt);
		die("the module's answer: %s", wrong);
	}
	return !err;
}

static void guest_get_refused(u64 random)
{
	guest_read_outside_pmu(&random);
}

/*
 * Both vCPUs have a counter running. The second has a log that has wrapped, a
 * history and refusals that have overflowed, and with a filter, losses.
 */
static struct vm *create_used_vm(const struct event_filter *filter)
{
	struct vm *vm = vm_create(
		&(struct vm_config){ .nr_vcpus = 2, .filter = filter });

	for (unsigned int i = 0; i < vm->nr_vcpus; i++) {
		struct vcpu *vcpu = vm->vcpus[i];
		struct pmu_switch sw;

		if (i && vcpu->pmu.nr_general)
			queue_many_events(vcpu);
		if (i)
			queue_call(vcpu, guest_get_refused, 0);
		sw = queue_program(vcpu, 0, EVENT_INSTRUCTIONS, COUNT_ALL);
		queue_repeat(vcpu, queue_start(vcpu, sw), i ? 300 : 3);
		vcpu_run(vcpu);
	}
	return vm;
}

TEST(requests_get_the_answers_of_the_uapi)
{
	static const struct event_filter filter = {
		.allow = true,
		.nr_events = 3,
		.events = { EVENT_INSTRUCTIONS, 0x11, 0x3c },
	};
	u64 requests = stress_quota(FULL_REQUESTS), accepted = 0;
	struct vm *dead, *idle, *halted;
	int fd;

	REQUIRE_KVM();
	REQUIRE_MODULE();
	random_state = stress_seed();
	map_buffers();
	dead = create_used_vm(NULL);
	idle = create_used_vm(&filter);
	halted = create_used_vm(NULL);
	vm_ids[0] = vpmu_vm_id(dead);
	vm_ids[1] = vpmu_vm_id(idle);
	vm_ids[2] = vpmu_vm_id(halted);
	vm_destroy(dead);
	queue_halt(halted->vcpus[0]);
	vcpu_start(halted->vcpus[0]);
	vcpu_wait_halted(halted->vcpus[0]);

	fd = MUST(open(VPMU_DEVICE, O_RDONLY | O_CLOEXEC));
	for (u64 n = 0; n < requests; n++)
		accepted += try_request(fd);
	TH_LOG("%llu requests, %llu of them accepted", requests, accepted);
	EXPECT_GT(accepted, requests / 3);
	EXPECT_LT(accepted, requests * 2 / 3);
}

TEST_HARNESS_MAIN
