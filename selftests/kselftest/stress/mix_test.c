// SPDX-License-Identifier: GPL-2.0
/*
 * Hostile guests, dying VMMs, readers and an administrator, all at once. Only
 * what holds in every order of events is checked. The rest is for the kernel to
 * report, so this finds most on a kernel with KASAN and lockdep.
 *
 * VPMU_STRESS=100 gives the full run; see Documentation/testing.rst.
 */
#include <glob.h>
#include <sys/mman.h>
#include <syslog.h>

#include "long_test.h"
#include "stress.h"

#define FULL_WRITES 1000000
#define NR_LAUNCHERS 2
#define EXCEPTION_TRACE "/proc/sys/debug/exception-trace"

static bool quotas_are_met(void)
{
	return READ_ONCE(shared->lifetimes) >= stress_quota(FULL_LIFETIMES) &&
	       READ_ONCE(shared->writes) >= stress_quota(FULL_WRITES) &&
	       READ_ONCE(shared->audits) && READ_ONCE(shared->snapshots) &&
	       READ_ONCE(shared->vms_killed) &&
	       (READ_ONCE(shared->pmis) || !host_has_vpmu());
}

static unsigned int count_vms(bool dead)
{
	struct vm_list *list = vpmu_list_vms();
	unsigned int count = 0;

	for (unsigned int i = 0; i < list->nr; i++)
		count += !!(list->at[i].flags & VPMU_VM_DEAD) == dead;
	free(list);
	vpmu_close();
	return count;
}

/* KVM has a folder for each VM that anything still holds on to. */
static size_t count_kvm_folders(void)
{
	glob_t folders = {};
	size_t count;

	glob("/sys/kernel/debug/kvm/[0-9]*", GLOB_NOSORT, NULL, &folders);
	count = folders.gl_pathc;
	globfree(&folders);
	return count;
}

static void print_tally(void)
{
	printf("# %llu VMs, %llu of them killed; %llu guest writes; %llu PMIs\n",
	       shared->lifetimes, shared->vms_killed, shared->writes,
	       shared->pmis);
	printf("# %llu logs audited: %llu records read and %llu lost\n",
	       shared->audits, shared->records_read, shared->records_lost);
	printf("# %llu snapshots; %llu debugfs files; %llu readers stalled, %llu killed\n",
	       shared->snapshots, shared->files_read, shared->readers_stalled,
	       shared->readers_killed);
	printf("# %llu histories, %llu with a pool: %llu losses and %llu holders\n",
	       shared->histories, shared->pools, shared->losses,
	       shared->holders);
	printf("# %llu refusals; %llu command lines\n", shared->refusals,
	       shared->cmdlines);
	fflush(stdout);
}

static void mix(u64 random)
{
	pid_t actors[NR_LAUNCHERS + 1];

	for (int i = 0; i < NR_LAUNCHERS; i++)
		actors[i] = spawn(launch_vms, random_u64(&random));
	actors[NR_LAUNCHERS] = spawn(torment_readers, random_u64(&random));
	disrupt_host(random);
	while (!quotas_are_met())
		let_vms_pass(NR_LAUNCHERS);
	WRITE_ONCE(shared->finished, true);
	for (size_t i = 0; i < ARRAY_SIZE(actors); i++)
		reap(actors[i]);
	print_tally();
}

TEST(everything_at_once)
{
	unsigned int other_vms, other_folders;
	char *messages, *complaint;
	int log;

	REQUIRE_KVM();
	REQUIRE_MODULE();
	REQUIRE(module_is_available("vpmu"), "needs to find vpmu.ko");
	REQUIRE_DISRUPTIVE();
	shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE,
		      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	ASSERT_NE(MAP_FAILED, shared);
	if (!access(REPORT_IGNORED_MSRS, W_OK))
		host_set(REPORT_IGNORED_MSRS, "N");
	host_set(EXCEPTION_TRACE, "1");
	other_vms = count_vms(false);
	other_folders = count_kvm_folders();
	log = kernel_log_open();

	mix(stress_seed());

	WAIT_FOR(count_kvm_folders() <= other_folders);
	WAIT_FOR(count_vms(false) <= other_vms);
	EXPECT_GT(shared->cmdlines, 0);
	if (host_has_vpmu() && !vpmu_status().missing_hooks)
		EXPECT_GT(shared->histories, 0);
	EXPECT_LE(count_vms(true), DEAD_VMS_KEPT);
	messages = kernel_log_read(log, LOG_WARNING);
	complaint = strstr(messages, "BUG:") ?: strstr(messages, "WARNING:");
	EXPECT_STREQ("", complaint ?: "");
}

TEST_HARNESS_MAIN
