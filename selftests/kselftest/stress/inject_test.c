// SPDX-License-Identifier: GPL-2.0
/*
 * Fails the first allocation, user copy or probe registration of an operation,
 * then the second, and so on until the operation has no more. The module must
 * report each failure or make up for it, and work afterwards. Leaks are for
 * kmemleak to find.
 */
#include <fcntl.h>
#include <sys/syscall.h>

#include "inject.h"
#include "invariants.h"
#include "long_test.h"

#define MAX_CHANCES 5000
#define PROGRESS_STEP 50

#define REQUIRE_INJECTION(possible)                                       \
	do {                                                              \
		REQUIRE_KVM();                                            \
		REQUIRE_MODULE();                                         \
		REQUIRE(possible, "needs a kernel with fault injection"); \
		REQUIRE_DISRUPTIVE();                                     \
	} while (0)

static const struct injector *injector;
static unsigned int nth;
static bool injected;
static struct vm *vm;

static void arm(void)
{
	injector->arm(nth);
}

static void disarm(void)
{
	injected = injector->disarm();
}

/* @step calls arm() and disarm(). Returns how many chances it had to fail. */
static unsigned int sweep(const struct injector *how, void (*step)(void))
{
	injector = how;
	for (nth = 1; nth < MAX_CHANCES; nth++) {
		step();
		if (!injected)
			break;
		if (!(nth % PROGRESS_STEP))
			printf("# %u failures so far\n", nth);
		fflush(stdout);
	}
	printf("# %u failures injected\n", nth - 1);
	fflush(stdout);
	return nth - 1;
}

static void start_counting(struct vcpu *vcpu)
{
	queue_start(vcpu,
		    queue_program(vcpu, 0, EVENT_INSTRUCTIONS, COUNT_ALL));
	vcpu_run(vcpu);
}

static struct vm *create_counting_vm(void)
{
	static const struct event_filter filter = { .nr_events = 2,
						    .events = { 1, 2 } };
	struct vm *new = vm_create(&(struct vm_config){ .filter = &filter });

	start_counting(new->vcpus[0]);
	return new;
}

/* vpmu_vm_id() would not know a VM that the module has found late. */
static struct vpmu_vm_info own_vm(void)
{
	struct vm_list *list = vpmu_list_vms();
	struct vpmu_vm_info info = {};

	for (unsigned int i = 0; i < list->nr; i++)
		if (list->at[i].pid == getpid() &&
		    !(list->at[i].flags & VPMU_VM_DEAD))
			info = list->at[i];
	free(list);
	return info;
}

static void check_watched_or_reported(u64 missed_before)
{
	if (own_vm().nr_vcpus < vm->nr_vcpus &&
	    vpmu_status().missed_vcpus == missed_before)
		die("failure %u: a vCPU is not watched, and nothing says so",
		    nth);
}

/* The module may refuse for want of a hook, but must not show an idle guest. */
static void check_history_or_reported(void)
{
	struct vpmu_request request = { .vm_id = own_vm().id };
	struct account *account;

	if (__vpmu_ioctl(VPMU_GET_HISTORY, &request) == -EOPNOTSUPP) {
		if (!vpmu_status().missing_hooks)
			die("failure %u: no history, and no reason", nth);
		return;
	}
	account = vpmu_account_of(request.vm_id, 0);
	check_history(account);
	if (!account->nr_events && host_has_vpmu())
		die("failure %u: the history is empty", nth);
	free(account);
}

static void check_cmdline_is_kept(void)
{
	static struct vpmu_cmdline cmdline;
	struct vpmu_request request = {
		.vm_id = own_vm().id,
		.out = { VPMU_ARRAY(&cmdline, 1) },
	};

	vpmu_ioctl(VPMU_GET_CMDLINE, &request);
	check_cmdline(&cmdline);
	if (strcmp(cmdline.text, program_invocation_name))
		die("failure %u: the command line is '%s'", nth, cmdline.text);
}

/* What a failure has kept from a watched vCPU, its next run makes up for. */
static void check_next_run_is_recorded(void)
{
	/* Ask first, since the module may find the vCPU at any time. */
	bool watched = own_vm().nr_vcpus;

	start_counting(vm->vcpus[0]);
	if (!watched)
		return;
	check_history_or_reported();
	if (vpmu_status().hooks & BIT_ULL(VPMU_HOOK_RUN))
		check_cmdline_is_kept();
}

static void check_module_works(void)
{
	struct vm *fresh = create_counting_vm();

	if (!log_count(vpmu_log(fresh->vcpus[0]), VPMU_RECORD_WRITE))
		die("the module no longer logs writes");
	vpmu_snapshot(fresh->vcpus[0]);
	debugfs_read(fresh->vcpus[0], "counters");
	vm_destroy(fresh);
}

/* Not through modprobe, since the failure is armed for this thread. */
static bool try_load(const char *name, const char *params)
{
	int fd = MUST(open(module_path(name), O_RDONLY | O_CLOEXEC)), err;

	arm();
	err = syscall(SYS_finit_module, fd, params, 0) ? errno : 0;
	disarm();
	close(fd);
	if (err && !injected)
		die("cannot load %s: %s", name, strerror(err));
	return !err;
}

static void load_vpmu(void)
{
	struct vpmu_status status;

	if (!try_load("vpmu", "count_rdpmc=1 log_records=16"))
		return;
	status = vpmu_status();
	if ((status.hooks & ESSENTIAL_HOOKS) != ESSENTIAL_HOOKS)
		die("failure %u: loaded with only the hooks %#x", nth,
		    status.hooks);
	if (injected && injector == &in_probe_registration &&
	    !status.missing_hooks)
		die("failure %u: no hook is reported missing", nth);
	check_watched_or_reported(0);
	check_next_run_is_recorded();
	module_unload("vpmu");
}

static unsigned int sweep_loading(const struct injector *how)
{
	unsigned int failures;

	vm = create_counting_vm();
	module_unload("vpmu");
	failures = sweep(how, load_vpmu);
	module_load("vpmu", NULL);
	check_module_works();
	return failures;
}

TEST(allocations_fail_while_loading)
{
	REQUIRE_INJECTION(can_fail_allocations());
	inject_under(NULL);
	EXPECT_GT(sweep_loading(&in_this_thread), 0);
}

TEST(probes_fail_while_loading)
{
	REQUIRE_INJECTION(can_fail_probes());
	inject_into_probes();
	EXPECT_GT(sweep_loading(&in_probe_registration), 0);
}

static void live_and_die(void)
{
	u64 missed = vpmu_status().missed_vcpus;

	arm();
	vm = create_counting_vm();
	usleep(100000); /* for the work that the module has put off */
	disarm();
	check_watched_or_reported(missed);
	check_next_run_is_recorded();
	vm_destroy(vm);
}

TEST(allocations_fail_for_a_new_vm)
{
	REQUIRE_INJECTION(can_fail_allocations());
	inject_under("vpmu");
	EXPECT_GT(sweep(&in_this_thread, live_and_die) +
			  sweep(&in_workers, live_and_die),
		  0);
	check_module_works();
}

static void ask(unsigned long command, u64 vm_id, unsigned int nr_arrays)
{
	static struct vpmu_reg_totals room[3][8];
	struct vpmu_request request = { .vm_id = vm_id };
	int err;

	for (unsigned int i = 0; i < nr_arrays; i++)
		request.out[i] = VPMU_ARRAY(room[i], ARRAY_SIZE(room[i]));
	err = __vpmu_ioctl(command, &request);
	if (err && err != -ENOMEM && err != -EFAULT)
		die("failure %u: ioctl %#lx: %s", nth, command, strerror(-err));
}

static void ask_everything(void)
{
	u64 id = vpmu_vm_id(vm), generation;
	int fd;

	arm();
	fd = open(VPMU_DEVICE, O_RDONLY | O_CLOEXEC);
	if (fd >= 0 && read(fd, &generation, sizeof(generation)) < 0 &&
	    errno != EFAULT)
		die("failure %u: read: %s", nth, strerror(errno));
	close(fd);
	ask(VPMU_GET_STATUS, 0, 1);
	ask(VPMU_LIST_VMS, 0, 1);
	ask(VPMU_LIST_VCPUS, id, 1);
	ask(VPMU_GET_FILTER, id, 2);
	ask(VPMU_GET_SNAPSHOT, id, 2);
	ask(VPMU_GET_TOTALS, id, 3);
	ask(VPMU_READ_LOG, id, 1);
	ask(VPMU_GET_HISTORY, id, 3);
	ask(VPMU_GET_REFUSALS, id, 1);
	ask(VPMU_GET_CMDLINE, id, 1);
	disarm();
}

static void read_every_file(void)
{
	const char *paths[] = {
		DEBUGFS "/status",
		debugfs_path(vm->vcpus[0], "counters"),
		debugfs_path(vm->vcpus[0], "log"),
		debugfs_path(vm->vcpus[0], "extra_regs"),
		debugfs_path(vm->vcpus[0], "totals"),
		debugfs_path(vm->vcpus[0], "history"),
		debugfs_path(vm->vcpus[0], "../filter"),
	};

	arm();
	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		char *text = __read_file(paths[i]);

		if (!text && errno != ENOMEM && errno != EFAULT)
			die("failure %u: %s: %s", nth, paths[i],
			    strerror(errno));
		free(text);
	}
	disarm();
}

TEST(allocations_and_copies_fail_for_readers)
{
	REQUIRE_INJECTION(can_fail_allocations());
	inject_under("vpmu");
	vm = create_counting_vm();
	EXPECT_GT(sweep(&in_this_thread, ask_everything), 0);
	EXPECT_GT(sweep(&in_this_thread, read_every_file), 0);
	check_module_works();
}

/* A preempted vCPU makes the module attach its probe on VM entry. */
static void snapshot_preempted(void)
{
	module_unload("vpmu");
	module_load("vpmu", NULL);
	arm();
	__write_file(COUNT_RDPMC, "1");
	vpmu_snapshot(vm->vcpus[0]);
	disarm();
}

TEST(probes_fail_on_demand)
{
	REQUIRE_INJECTION(can_fail_probes());
	inject_into_probes();
	pin_thread(0, 0);
	vm = create_counting_vm();
	queue_spin(vm->vcpus[0]);
	vcpu_start(vm->vcpus[0]);
	vcpu_wait_laps(vm->vcpus[0], 1);
	EXPECT_GT(sweep(&in_probe_registration, snapshot_preempted), 0);
	vm_destroy(vm);
	check_module_works();
}

static void load_offcore(void)
{
	if (!try_load(OFFCORE, "vms=all"))
		return;
	start_counting(vm->vcpus[0]);
	module_unload(OFFCORE);
}

TEST(offcore_fails_to_load)
{
	REQUIRE_INJECTION(can_fail_allocations() && can_fail_probes());
	REQUIRE(!__module_load(OFFCORE, ""),
		"needs a host that can load " OFFCORE);
	module_unload(OFFCORE);
	vm = create_counting_vm();
	inject_under(NULL);
	EXPECT_GT(sweep(&in_this_thread, load_offcore), 0);
	inject_into_probes();
	EXPECT_GT(sweep(&in_probe_registration, load_offcore), 0);
	check_module_works();
}

TEST_HARNESS_MAIN
