// SPDX-License-Identifier: GPL-2.0
/* The rules of /dev/vpmu: requests, arrays, errors and permissions. */
#include <fcntl.h>
#include <linux/capability.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "common.h"

#define MAX_STRIDE 4096
#define UNTOUCHED 0xa5

static const struct ioctl_shape {
	unsigned long number;
	unsigned int nr_arrays;
	bool takes_vm, takes_vcpu;
	bool is_empty; /* for our VM, whose guest does next to nothing */
} ioctls[] = {
	{ VPMU_GET_STATUS, 1 },
	{ VPMU_LIST_VMS, 1 },
	{ VPMU_LIST_VCPUS, 1, true },
	{ VPMU_GET_FILTER, 2, true },
	{ VPMU_GET_SNAPSHOT, 2, true, true },
	{ VPMU_GET_TOTALS, 3, true, true },
	{ VPMU_READ_LOG, 1, true, true },
	{ VPMU_GET_HISTORY, 3, true, true, true },
	{ VPMU_GET_REFUSALS, 1, true, true, true },
	{ VPMU_GET_CMDLINE, 1, true },
};

#define for_each_ioctl(shape)                          \
	for (const struct ioctl_shape *shape = ioctls; \
	     shape < ioctls + ARRAY_SIZE(ioctls); shape++)

static u64 vm_id;
static u8 results[3][2 * MAX_STRIDE];

static struct vcpu *create_subject(struct __test_metadata *_metadata)
{
	struct vcpu *vcpu;

	REQUIRE_RECORDS();
	vcpu = vm_create(&(struct vm_config){ .nr_vcpus = 2 })->vcpus[0];
	add_record(vcpu, 1);
	vm_id = vpmu_vm_id(vcpu->vm);
	return vcpu;
}

static struct vpmu_request valid_request(const struct ioctl_shape *shape)
{
	struct vpmu_request request = {
		.size = sizeof(request),
		.vm_id = shape->takes_vm ? vm_id : 0,
	};

	for (unsigned int i = 0; i < shape->nr_arrays; i++) {
		request.out[i].addr = (unsigned long)results[i];
		request.out[i].capacity = 1;
		request.out[i].stride = 256;
	}
	return request;
}

/* The ioctl gives @error once a valid request has @field set to @value. */
#define EXPECT_ERROR(error, shape, field, value)                             \
	do {                                                                 \
		struct vpmu_request spoilt = valid_request(shape);           \
		spoilt.field = (value);                                      \
		EXPECT_EQ(-(error), __vpmu_ioctl((shape)->number, &spoilt))  \
		TH_LOG("ioctl %#lx, " #field " = " #value, (shape)->number); \
	} while (0)

TEST(bad_fields_are_refused)
{
	create_subject(_metadata);
	for_each_ioctl(shape)
	{
		bool is_snapshot = shape->number == VPMU_GET_SNAPSHOT;

		EXPECT_ERROR(0, shape, pad, 0);
		EXPECT_ERROR(EINVAL, shape, pad, 1);
		EXPECT_ERROR(EINVAL, shape, size, 8);
		EXPECT_ERROR(EINVAL, shape, size,
			     sizeof(struct vpmu_request) - 1);
		EXPECT_ERROR(E2BIG, shape, size, ~0U);
		EXPECT_ERROR(EINVAL, shape, flags, 1U << 2);
		EXPECT_ERROR(EINVAL, shape, flags, 1U << 31);
		EXPECT_ERROR(is_snapshot ? 0 : EINVAL, shape, flags,
			     VPMU_REQUEST_NO_IPI);
		EXPECT_ERROR(is_snapshot ? 0 : EINVAL, shape, flags,
			     VPMU_REQUEST_NO_WAIT);
		EXPECT_ERROR(EINVAL, shape, cursor, 1ULL << 40);
		EXPECT_ERROR(EINVAL, shape, cursor, ~0ULL);
	}
}

TEST(bad_ids_are_refused)
{
	create_subject(_metadata);
	for_each_ioctl(shape)
	{
		int no_vm = shape->takes_vm ? ENOENT : EINVAL;
		int no_vcpu = shape->takes_vcpu ? ENOENT : EINVAL;

		EXPECT_ERROR(no_vm, shape, vm_id, ~0ULL);
		EXPECT_ERROR(no_vm, shape, vm_id, vm_id ^ 1ULL << 62);
		EXPECT_ERROR(shape->takes_vm ? ENOENT : 0, shape, vm_id, 0);
		EXPECT_ERROR(no_vcpu, shape, vcpu_id, 2);
		EXPECT_ERROR(no_vcpu, shape, vcpu_id, ~0U);
	}
}

TEST(bad_arrays_are_refused)
{
	void *read_only = mmap(NULL, MAX_STRIDE, PROT_READ,
			       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	create_subject(_metadata);
	for_each_ioctl(shape)
	{
		for (unsigned int i = 0; i < shape->nr_arrays; i++) {
			EXPECT_ERROR(EINVAL, shape, out[i].pad, 1);
			EXPECT_ERROR(EINVAL, shape, out[i].stride, 0);
			EXPECT_ERROR(EINVAL, shape, out[i].stride, 12);
			EXPECT_ERROR(EINVAL, shape, out[i].stride,
				     MAX_STRIDE + 8);
			EXPECT_ERROR(0, shape, out[i].stride, MAX_STRIDE);
			EXPECT_ERROR(0, shape, out[i].stride, 8);
		}
		for (unsigned int i = shape->nr_arrays; i < 3; i++) {
			EXPECT_ERROR(EINVAL, shape, out[i].addr, 8);
			EXPECT_ERROR(EINVAL, shape, out[i].capacity, 1);
			EXPECT_ERROR(EINVAL, shape, out[i].stride, 8);
		}
		EXPECT_ERROR(EFAULT, shape, out[0].addr, -8ULL);
		if (shape->is_empty)
			continue;
		EXPECT_ERROR(EFAULT, shape, out[0].addr, 0);
		EXPECT_ERROR(EFAULT, shape, out[0].addr, (u64)read_only);
	}
}

TEST(bad_requests_are_refused)
{
	size_t page = getpagesize();
	char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct vpmu_request request = valid_request(&ioctls[0]);
	int fd;

	REQUIRE_MODULE();
	fd = MUST(open(VPMU_DEVICE, O_RDONLY));
	EXPECT_EQ(-ENOTTY, __vpmu_ioctl(_IO(VPMU_IOCTL_TYPE, 0xdf), &request));
	EXPECT_EQ(-ENOTTY, __vpmu_ioctl(_IO(VPMU_IOCTL_TYPE, 0xff), &request));

	EXPECT_EQ(-1, ioctl(fd, VPMU_GET_STATUS, NULL));
	EXPECT_EQ(EFAULT, errno);
	memcpy(pages + page - 8, &request, sizeof(request));
	MUST(mprotect(pages + page, page, PROT_NONE));
	EXPECT_EQ(-EFAULT,
		  __vpmu_ioctl(VPMU_GET_STATUS, (void *)(pages + page - 8)));
	memcpy(pages, &request, sizeof(request));
	MUST(mprotect(pages, page, PROT_READ));
	EXPECT_EQ(-EFAULT, __vpmu_ioctl(VPMU_GET_STATUS, (void *)pages));

	request.size = 0;
	EXPECT_EQ(-1, ioctl(fd, VPMU_GET_STATUS, &request));
	EXPECT_EQ(EINVAL, errno);
	EXPECT_EQ(-1, read(fd, results, 7));
	EXPECT_EQ(EINVAL, errno);
}

TEST(longer_request_must_end_in_zeros)
{
	struct {
		struct vpmu_request known;
		u64 future;
	} request = { valid_request(&ioctls[0]) };

	REQUIRE_MODULE();
	request.known.size = sizeof(request);
	EXPECT_EQ(0, __vpmu_ioctl(VPMU_GET_STATUS, &request.known));
	request.known.out[0].count = 0;
	request.future = 1;
	EXPECT_EQ(-E2BIG, __vpmu_ioctl(VPMU_GET_STATUS, &request.known));
}

static bool all_bytes_are(const u8 *bytes, size_t size, u8 value)
{
	return bytes[0] == value && !memcmp(bytes, bytes + 1, size - 1);
}

static u32 list_vcpus(u32 capacity, u32 stride)
{
	struct vpmu_request request = {
		.vm_id = vm_id,
		.out = { { (unsigned long)results[0], capacity, stride } },
	};

	memset(results[0], UNTOUCHED, sizeof(results[0]));
	vpmu_ioctl(VPMU_LIST_VCPUS, &request);
	return request.out[0].count;
}

TEST(arrays_suit_older_and_newer_callers)
{
	const size_t size = sizeof(struct vpmu_vcpu_info), wide = size + 40;
	struct vcpu_list *vcpus;
	u8 *out = results[0];

	create_subject(_metadata);
	vcpus = vpmu_list_vcpus(vm_id);

	EXPECT_EQ(2, list_vcpus(0, size));
	EXPECT_TRUE(all_bytes_are(out, size, UNTOUCHED));
	EXPECT_EQ(2, list_vcpus(1, size));
	EXPECT_EQ(0, memcmp(out, &vcpus->at[0], size));
	EXPECT_TRUE(all_bytes_are(out + size, size, UNTOUCHED));

	EXPECT_EQ(2, list_vcpus(2, 8));
	EXPECT_EQ(0, memcmp(out + 8, &vcpus->at[1], 8));
	EXPECT_TRUE(all_bytes_are(out + 16, size, UNTOUCHED));

	EXPECT_EQ(2, list_vcpus(~0U, wide));
	EXPECT_TRUE(all_bytes_are(out + size, wide - size, 0));
	EXPECT_EQ(0, memcmp(out + wide, &vcpus->at[1], size));
	EXPECT_TRUE(all_bytes_are(out + 2 * wide, size, UNTOUCHED));
}

/* Masks of reserved bits start with more ones, or have nothing after them. */
static bool looks_like_a_kernel_address(u64 word)
{
	return word >> 48 == 0xffff && word >> 44 != 0xfffff && word << 16;
}

TEST(results_hold_no_kernel_address)
{
	struct vcpu *vcpu = create_subject(_metadata);

	if (host_has_vpmu())
		start_counting(vcpu, 0, COUNT_USER);
	for_each_ioctl(shape)
	{
		struct vpmu_request request = valid_request(shape);
		const u64 *words = (u64 *)results;

		memset(results, 0, sizeof(results));
		for (unsigned int i = 0; i < shape->nr_arrays; i++)
			request.out[i].capacity = sizeof(results[i]) / 256;
		vpmu_ioctl(shape->number, &request);
		for (size_t i = 0; i < sizeof(results) / sizeof(*words); i++) {
			EXPECT_FALSE(looks_like_a_kernel_address(words[i]))
			TH_LOG("ioctl %#lx gave %#llx", shape->number,
			       words[i]);
		}
	}
}

static int open_error(const char *path)
{
	int fd = open(path, O_RDONLY);

	return fd < 0 ? errno : close(fd);
}

TEST(either_capability_is_needed_and_enough)
{
	const u64 either = BIT_ULL(CAP_PERFMON) | BIT_ULL(CAP_SYS_ADMIN);

	REQUIRE(!geteuid(), "needs root");
	create_subject(_metadata);
	keep_capabilities(BIT_ULL(CAP_PERFMON));
	EXPECT_EQ(0, open_error(VPMU_DEVICE));
	EXPECT_ERROR(0, &ioctls[0], pad, 0);
	keep_capabilities(BIT_ULL(CAP_SYS_ADMIN));
	EXPECT_EQ(0, open_error(VPMU_DEVICE));
	EXPECT_ERROR(0, &ioctls[0], pad, 0);
	keep_capabilities(~either);
	EXPECT_EQ(EPERM, open_error(VPMU_DEVICE));
}

TEST(open_descriptor_needs_a_capability_too)
{
	u64 generation;
	int fd;

	REQUIRE(!geteuid(), "needs root");
	create_subject(_metadata);
	fd = MUST(open(VPMU_DEVICE, O_RDONLY));
	keep_capabilities(~(BIT_ULL(CAP_PERFMON) | BIT_ULL(CAP_SYS_ADMIN)));
	for_each_ioctl(shape)
	{
		EXPECT_ERROR(EPERM, shape, pad, 0);
	}
	EXPECT_EQ(-1, read(fd, &generation, sizeof(generation)));
	EXPECT_EQ(EPERM, errno);

	keep_capabilities(BIT_ULL(CAP_PERFMON));
	EXPECT_ERROR(0, &ioctls[0], pad, 0);
	EXPECT_EQ(sizeof(generation),
		  read(fd, &generation, sizeof(generation)));
}

TEST(debugfs_needs_a_capability_too)
{
	static const char *const files[] = { "counters", "log", "extra_regs" };
	struct vcpu *vcpu;

	REQUIRE_DEBUGFS();
	vcpu = create_subject(_metadata);
	keep_capabilities(0);
	EXPECT_EQ(EPERM, open_error(DEBUGFS "/status"));
	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		EXPECT_EQ(EPERM, open_error(debugfs_path(vcpu, files[i])));
}

TEST(unprivileged_user_is_refused)
{
	REQUIRE(!geteuid(), "needs root");
	REQUIRE_MODULE();
	drop_privileges();
	EXPECT_EQ(EACCES, open_error(VPMU_DEVICE));
}

TEST(capabilities_of_a_user_namespace_do_not_count)
{
	REQUIRE_MODULE();
	REQUIRE(!unshare(CLONE_NEWUSER), "needs user namespaces");
	EXPECT_EQ(EPERM, open_error(VPMU_DEVICE));
}

TEST_HARNESS_MAIN
