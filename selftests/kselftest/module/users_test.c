// SPDX-License-Identifier: GPL-2.0
/* One user's VMs cost another's nothing, and give away none of their secrets. */
#include <linux/capability.h>
#include <sched.h>
#include <sys/ioctl.h>

#include "common.h"

#define SOME_USER 60000

/* The module goes by the real uid, and /dev/kvm by the effective one. */
static u64 run_a_vm_as(uid_t uid)
{
	struct vm *vm;
	u64 id;

	MUST(setresuid(uid, -1, -1));
	vm = vm_create(NULL);
	MUST(setresuid(0, -1, -1));
	add_record(vm->vcpus[0], 1);
	id = vpmu_vm_id(vm);
	vm_destroy(vm);
	WAIT_FOR(is_dead(id));
	return id;
}

/* A VMM keeps the uid that it had at its first VM, so each user needs a process. */
static u64 run_vms_as(uid_t uid, int count)
{
	int channel[2];
	pid_t child;
	u64 first;

	MUST(pipe(channel));
	child = MUST(fork());
	if (!child) {
		first = run_a_vm_as(uid);
		while (--count)
			run_a_vm_as(uid);
		MUST(write(channel[1], &first, sizeof(first)));
		_exit(0);
	}
	close(channel[1]);
	if (MUST(read(channel[0], &first, sizeof(first))) != sizeof(first))
		die("a VMM has failed");
	close(channel[0]);
	MUST(waitpid(child, NULL, 0));
	return first;
}

TEST(users_do_not_push_out_each_others_dead_vms)
{
	u64 mine, theirs;

	REQUIRE_RECORDS();
	REQUIRE(!geteuid(), "needs root");
	mine = run_vms_as(SOME_USER, 1);
	theirs = run_vms_as(SOME_USER + 1, DEAD_VMS_KEPT + 1);
	EXPECT_EQ(0, vpmu_vm_info_of(theirs).id);
	EXPECT_EQ(mine, vpmu_vm_info_of(mine).id);

	/* Root is one of the crowd, so that later tests still get their eight. */
	for (uid_t i = 2; i < MAX_DEAD_VMS / DEAD_VMS_KEPT; i++)
		run_vms_as(SOME_USER + i, DEAD_VMS_KEPT);
	run_vms_as(0, DEAD_VMS_KEPT);
	EXPECT_EQ(0, vpmu_vm_info_of(theirs + 1).id);
	EXPECT_EQ(mine, vpmu_vm_info_of(mine).id);
}

/* The effective uid comes to own the namespace. */
static bool create_vcpu_in_namespace(uid_t owner, uid_t uid)
{
	pid_t child = MUST(fork());
	int status, vm;

	if (!child) {
		vm = MUST(ioctl(kvm_open(), KVM_CREATE_VM, 0));
		MUST(setresuid(uid, owner, owner));
		_exit(unshare(CLONE_NEWUSER) ||
		      ioctl(vm, KVM_CREATE_VCPU, 0) < 0);
	}
	MUST(waitpid(child, &status, 0));
	return !status;
}

TEST(subordinate_uids_count_as_their_user)
{
	const char *obstacle = other_vms_obstacle();
	u64 first;

	REQUIRE_RECORDS();
	REQUIRE(!geteuid(), "needs root");
	REQUIRE(!obstacle, "%s", obstacle);
	first = vpmu_status().last_vm_id + 1;
	for (uid_t i = 1; i <= DEAD_VMS_KEPT + 1; i++)
		REQUIRE(create_vcpu_in_namespace(SOME_USER, SOME_USER + i),
			"needs user namespaces without privileges");
	WAIT_FOR(is_dead(first + DEAD_VMS_KEPT));
	EXPECT_EQ(0, vpmu_vm_info_of(first).id);
	EXPECT_TRUE(is_dead(first + 1));
}

static u32 cmdline_size(u64 vm_id)
{
	struct vpmu_cmdline cmdline;
	struct vpmu_request request = { .vm_id = vm_id,
					.out = { VPMU_ARRAY(&cmdline, 1) } };

	if (__vpmu_ioctl(VPMU_GET_CMDLINE, &request))
		die("cannot ask for a command line");
	return cmdline.size;
}

TEST(command_line_is_for_its_user_or_a_tracer)
{
	u64 own, other;

	REQUIRE_RECORDS();
	REQUIRE(!geteuid(), "needs root");
	own = run_vms_as(0, 1);
	other = run_vms_as(SOME_USER, 1);
	keep_capabilities(BIT_ULL(CAP_PERFMON) | BIT_ULL(CAP_SYS_PTRACE));
	EXPECT_GT(cmdline_size(other), 0);
	keep_capabilities(BIT_ULL(CAP_PERFMON));
	EXPECT_GT(cmdline_size(own), 0);
	EXPECT_EQ(0, cmdline_size(other));
}

TEST_HARNESS_MAIN
