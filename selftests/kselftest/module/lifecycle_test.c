// SPDX-License-Identifier: GPL-2.0
/* VMs and vCPUs come and go while the module is loaded. */
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include "common.h"

static u64 last_tag(u64 vm_id, u32 vcpu_id, u32 reg)
{
	struct log *log = vpmu_log_of(vm_id, vcpu_id, 0);
	struct vpmu_record *record = __log_last(log, VPMU_RECORD_WRITE, reg);

	return record ? record->value : ~0ULL;
}

static u64 last_tag_of(struct vcpu *vcpu)
{
	return last_tag(vpmu_vm_id(vcpu->vm), vcpu->id,
			pmu_select_reg(vcpu, 0));
}

TEST(new_vm_is_described)
{
	struct vpmu_vm_info info;
	struct vcpu_list *vcpus;
	struct vm *vm;

	REQUIRE_MODULE();
	REQUIRE_KVM();
	MUST(prctl(PR_SET_NAME, "odd \033[1m\n name"));
	vm = vm_create(&(struct vm_config){ .nr_vcpus = 2 });
	vcpu_run(vm->vcpus[1]);
	queue_halt(vm->vcpus[1]);
	vcpu_start(vm->vcpus[1]);
	vcpu_wait_halted(vm->vcpus[1]);

	info = vpmu_vm_info(vm);
	EXPECT_EQ(0, info.flags & ~VPMU_VM_PMU_DISABLED);
	EXPECT_EQ(0, info.died_ns);
	EXPECT_EQ(2, info.nr_vcpus);
	EXPECT_EQ(getpid(), info.ns_pid);
	EXPECT_STREQ("odd \033[1m\n name", info.comm);

	vcpus = vpmu_list_vcpus(info.id);
	ASSERT_EQ(2, vcpus->nr);
	EXPECT_EQ(0, vcpus->at[0].id);
	EXPECT_EQ(0, vcpus->at[0].tid);
	EXPECT_EQ(1, vcpus->at[1].id);
	EXPECT_EQ(vm->vcpus[1]->tid, vcpus->at[1].tid);
}

TEST(hotplugged_vcpu_is_watched)
{
	struct vm_config config = {
		.spare_vcpus = 1,
		.no_irqchip = traits.hotplug_needs_no_irqchip,
	};
	struct vcpu_list *vcpus;
	struct vcpu *added;
	u64 before, generation;
	struct vm *vm;

	REQUIRE_RECORDS();
	vm = vm_create(&config);
	add_record(vm->vcpus[0], 1);
	before = now_ns();
	generation = vpmu_status().generation;
	added = vm_add_vcpu(vm);
	add_record(added, 2);

	EXPECT_NE(generation, vpmu_status().generation);
	vcpus = vpmu_list_vcpus(vpmu_vm_id(vm));
	ASSERT_EQ(2, vcpus->nr);
	EXPECT_LT(vcpus->at[0].watched_ns, before);
	EXPECT_GE(vcpus->at[1].watched_ns, before);
	EXPECT_EQ(1, last_tag_of(vm->vcpus[0]));
	EXPECT_EQ(2, last_tag_of(added));
}

/* KVM builds the second vCPU 0, notices the clash and destroys it again. */
TEST(refused_vcpu_leaves_no_trace)
{
	struct vm *vm;

	REQUIRE_RECORDS();
	vm = vm_create(&(struct vm_config){
		.no_irqchip = traits.hotplug_needs_no_irqchip });
	EXPECT_EQ(-1, ioctl(vm->fd, KVM_CREATE_VCPU, 0));
	add_record(vm->vcpus[0], 1);
	EXPECT_EQ(1, vpmu_vm_info(vm).nr_vcpus);
	EXPECT_EQ(1, last_tag_of(vm->vcpus[0]));
}

TEST(vms_of_one_process_are_kept_apart)
{
	struct vm *first, *second;
	u64 first_id;

	REQUIRE_RECORDS();
	first = vm_create(NULL);
	second = vm_create(NULL);
	add_record(first->vcpus[0], 1);
	add_record(second->vcpus[0], 2);
	add_record(first->vcpus[0], 3);
	first_id = vpmu_vm_id(first);
	EXPECT_LT(first_id, vpmu_vm_id(second));
	EXPECT_EQ(3, last_tag_of(first->vcpus[0]));
	EXPECT_EQ(2, last_tag_of(second->vcpus[0]));

	vm_destroy(first);
	WAIT_FOR(is_dead(first_id));
	add_record(second->vcpus[0], 4);
	EXPECT_EQ(4, last_tag_of(second->vcpus[0]));
}

TEST(vmm_may_close_the_vms_descriptor)
{
	struct vcpu *vcpu = watched_vcpu(_metadata, NULL);
	u64 count;

	close(vcpu->vm->fd);
	vcpu->vm->fd = -1;
	count = vcpu_count(vcpu, 0, EVENT_INSTRUCTIONS, ITERATIONS);
	EXPECT_EQ(count, vpmu_counter(vcpu, 0).value);
	EXPECT_EQ(0, vpmu_vm_info(vcpu->vm).flags);
}

/* Only the mapping of struct kvm_run keeps this VM alive. */
TEST(vm_without_descriptors_is_unreachable)
{
	struct vcpu *vcpu;
	u64 id;

	REQUIRE_RECORDS();
	vcpu = vm_create(&(struct vm_config){ .no_irqchip = true })->vcpus[0];
	id = vpmu_vm_id(vcpu->vm);
	add_record(vcpu, 1);
	close(vcpu->vm->fd);
	close(vcpu->fd);
	EXPECT_EQ(VPMU_METHOD_LAST, vpmu_snapshot(vcpu)->pmu.method);
	EXPECT_EQ(VPMU_VM_UNREACHABLE,
		  vpmu_vm_info_of(id).flags & ~VPMU_VM_PMU_DISABLED);
	EXPECT_EQ(1, last_tag_of(vcpu));
	munmap(vcpu->run, sizeof(*vcpu->run));
	WAIT_FOR(is_dead(id));
}

/* Leaves a child that has only the mapping, until @channel's other end closes. */
static _Noreturn void orphan_a_vm(int channel)
{
	struct vm *vm = vm_create(&(struct vm_config){ .no_irqchip = true });
	u64 id = vpmu_vm_id(vm);

	close(vm->fd);
	close(vm->vcpus[0]->fd);
	if (!MUST(fork())) {
		MUST(write(channel, &id, sizeof(id)));
		poll(&(struct pollfd){ .fd = channel }, 1, -1);
	}
	_exit(0);
}

TEST(vm_that_outlives_its_vmm_dies_with_its_last_user)
{
	u64 id;
	int channel[2];
	pid_t vmm;

	REQUIRE_RECORDS();
	MUST(pipe(channel));
	vmm = MUST(fork());
	if (!vmm) {
		close(channel[0]);
		orphan_a_vm(channel[1]);
	}
	close(channel[1]);
	ASSERT_EQ(sizeof(id), read(channel[0], &id, sizeof(id)));
	MUST(waitpid(vmm, NULL, 0));

	EXPECT_EQ(VPMU_VM_UNREACHABLE,
		  vpmu_vm_info_of(id).flags & ~VPMU_VM_PMU_DISABLED);
	sleep(2);
	EXPECT_FALSE(is_dead(id));
	close(channel[0]);
	WAIT_FOR(is_dead(id));
	EXPECT_FALSE(vpmu_snapshot_of(id, 0, 0)->pmu.flags & VPMU_PMU_INEXACT);
}

static bool is_read_live(struct vcpu *vcpu)
{
	return vpmu_snapshot(vcpu)->pmu.method == VPMU_METHOD_IDLE;
}

static void move_fd(int *fd)
{
	int moved = MUST(fcntl(*fd, F_DUPFD_CLOEXEC, 600));

	close(*fd);
	*fd = moved;
}

/* The old numbers go to another VM, whose state must not be taken for ours. */
TEST(vm_is_followed_to_other_fds)
{
	struct vm_config config = { .no_irqchip = true };
	struct vcpu *vcpu, *other;

	REQUIRE_RECORDS();
	vcpu = vm_create(&config)->vcpus[0];
	add_record(vcpu, 1);
	EXPECT_TRUE(is_read_live(vcpu));
	move_fd(&vcpu->vm->fd);
	move_fd(&vcpu->fd);
	other = vm_create(&config)->vcpus[0];
	WAIT_FOR(is_read_live(vcpu));
	EXPECT_TRUE(vpmu_snapshot(vcpu)->pmu.flags & VPMU_PMU_HAS_RUN);
	EXPECT_FALSE(vpmu_snapshot(other)->pmu.flags & VPMU_PMU_HAS_RUN);
}

TEST(vm_is_followed_to_another_process)
{
	struct vcpu *vcpu;
	int channel[2];

	REQUIRE_RECORDS();
	vcpu = vm_create(&(struct vm_config){ .no_irqchip = true })->vcpus[0];
	MUST(pipe(channel));
	if (!MUST(fork())) {
		close(channel[1]);
		poll(&(struct pollfd){ .fd = channel[0] }, 1, -1);
		_exit(0);
	}
	close(vcpu->vm->fd);
	close(vcpu->fd);
	WAIT_FOR(is_read_live(vcpu));
	EXPECT_FALSE(vpmu_vm_info(vcpu->vm).flags & VPMU_VM_UNREACHABLE);
}

/* An fd that is in a socket's queue is in no process's table. */
TEST(vm_is_found_again_when_its_fd_returns)
{
	char control[CMSG_SPACE(sizeof(int))] = {}, byte = 0;
	struct msghdr message = {
		.msg_iov = &(struct iovec){ &byte, 1 },
		.msg_iovlen = 1,
		.msg_control = control,
		.msg_controllen = sizeof(control),
	};
	struct cmsghdr *header = CMSG_FIRSTHDR(&message);
	struct vcpu *vcpu;
	int channel[2];

	REQUIRE_RECORDS();
	REQUIRE(!socketpair(AF_UNIX, SOCK_DGRAM, 0, channel),
		"needs UNIX sockets");
	vcpu = vm_create(&(struct vm_config){ .no_irqchip = true })->vcpus[0];
	*header = (struct cmsghdr){ CMSG_LEN(sizeof(int)), SOL_SOCKET,
				    SCM_RIGHTS };
	memcpy(CMSG_DATA(header), &vcpu->fd, sizeof(int));
	MUST(sendmsg(channel[0], &message, 0));
	close(vcpu->vm->fd);
	close(vcpu->fd);
	EXPECT_FALSE(is_read_live(vcpu));
	MUST(recvmsg(channel[1], &message, 0));
	WAIT_FOR(is_read_live(vcpu));
}

TEST(dead_vm_keeps_its_last_state)
{
	struct vcpu *vcpu = watched_vcpu(_metadata, NULL);
	u64 id = vpmu_vm_id(vcpu->vm), count, before;
	struct snapshot *snapshot;
	struct totals *totals;

	start_counting(vcpu, 0, COUNT_USER);
	count = vcpu_read(vcpu, pmu_counter_reg(vcpu, 0));
	totals = vpmu_totals(vcpu);
	before = now_ns();
	vm_destroy(vcpu->vm);
	WAIT_FOR(is_dead(id));

	EXPECT_GE(vpmu_vm_info_of(id).died_ns, before);
	snapshot = vpmu_snapshot_of(id, 0, 0);
	EXPECT_EQ(VPMU_METHOD_LAST, snapshot->pmu.method);
	EXPECT_EQ(pmu_select(EVENT_INSTRUCTIONS, COUNT_USER),
		  snapshot_counter(snapshot, 0)->select);
	EXPECT_FALSE(snapshot_counter(snapshot, 0)->flags &
		     VPMU_COUNTER_INEXACT);
	EXPECT_EQ(count, snapshot_counter(snapshot, 0)->value);
	EXPECT_EQ(0, memcmp(totals, vpmu_totals_of(id, 0), sizeof(*totals)));
}

/* The deaths of other VMs would push the test's out. */
TEST(last_eight_dead_vms_stay)
{
	const char *obstacle = other_vms_obstacle();
	struct vpmu_request request = {};
	u64 ids[DEAD_VMS_KEPT + 1];
	char *path = NULL, byte;
	int file = -1;
	u32 reg;

	REQUIRE_RECORDS();
	REQUIRE_DEBUGFS();
	REQUIRE(!obstacle, "%s", obstacle);
	for (size_t i = 0; i < ARRAY_SIZE(ids); i++) {
		struct vm *vm = vm_create(NULL);

		add_record(vm->vcpus[0], i);
		reg = pmu_select_reg(vm->vcpus[0], 0);
		ids[i] = vpmu_vm_id(vm);
		if (!i) {
			path = debugfs_path(vm->vcpus[0], "log");
			file = MUST(open(path, O_RDONLY));
		}
		vm_destroy(vm);
		WAIT_FOR(is_dead(ids[i]));
	}
	WAIT_FOR(!vpmu_vm_info_of(ids[0]).id);
	WAIT_FOR(access(path, F_OK));
	WAIT_FOR(pread(file, &byte, 1, 0) < 0);
	request.vm_id = ids[0];
	EXPECT_EQ(-ENOENT, __vpmu_ioctl(VPMU_READ_LOG, &request));
	for (size_t i = 1; i < ARRAY_SIZE(ids); i++) {
		EXPECT_GT(ids[i], ids[i - 1]);
		EXPECT_EQ(i, last_tag(ids[i], 0, reg));
	}
}

/* What a VMM in another process tells the test. */
struct report {
	u64 vm_id;
	pid_t own_pid, own_tid;
	pid_t listed_pid, listed_tid, outsiders_pid;
	u32 reg;
};

static _Noreturn void be_a_vmm(int channel, u64 outsider)
{
	struct vcpu *vcpu = vm_create(NULL)->vcpus[0];
	struct report report;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	queue_record(vcpu, 5);
	if (host_has_vpmu())
		queue_start(vcpu, queue_program(vcpu, 1, EVENT_INSTRUCTIONS,
						COUNT_ALL));
	queue_halt(vcpu);
	vcpu_start(vcpu);
	WAIT_FOR(READ_ONCE(vcpu->laps));
	report = (struct report){
		.vm_id = vpmu_vm_id(vcpu->vm),
		.own_pid = getpid(),
		.own_tid = vcpu->tid,
		.listed_pid = vpmu_vm_info(vcpu->vm).pid,
		.listed_tid = vpmu_snapshot(vcpu)->pmu.tid,
		.outsiders_pid = vpmu_vm_info_of(outsider).pid,
		.reg = pmu_select_reg(vcpu, 0),
	};
	MUST(write(channel, &report, sizeof(report)));
	for (;;)
		pause();
}

static pid_t start_vmm(struct report *report, u64 outsider)
{
	int channel[2];
	pid_t vmm;

	MUST(pipe(channel));
	vmm = MUST(fork());
	if (!vmm)
		be_a_vmm(channel[1], outsider);
	close(channel[1]);
	if (read(channel[0], report, sizeof(*report)) != sizeof(*report))
		die("the VMM did not start");
	return vmm;
}

static void kill_vmm(pid_t vmm)
{
	MUST(kill(vmm, SIGKILL));
	MUST(waitpid(vmm, NULL, 0));
}

TEST(ids_are_those_of_the_readers_pid_namespace)
{
	struct vpmu_vm_info info;
	struct report report;
	pid_t vmm, tid;
	u64 outsider;

	REQUIRE_RECORDS();
	outsider = vpmu_vm_id(vm_create(NULL));
	REQUIRE(!unshare(CLONE_NEWPID), "needs to create a pid namespace");
	vmm = start_vmm(&report, outsider);
	ASSERT_EQ(1, report.own_pid);
	EXPECT_EQ(1, report.listed_pid);
	EXPECT_EQ(report.own_tid, report.listed_tid);
	EXPECT_EQ(0, report.outsiders_pid);

	info = vpmu_vm_info_of(report.vm_id);
	EXPECT_EQ(vmm, info.pid);
	EXPECT_EQ(1, info.ns_pid);
	tid = vpmu_list_vcpus(info.id)->at[0].tid;
	EXPECT_NE(vmm, tid);
	EXPECT_EQ(0, access(format("/proc/%d/task/%d", vmm, tid), F_OK));

	kill_vmm(vmm);
	WAIT_FOR(is_dead(info.id));
	EXPECT_EQ(vmm, vpmu_vm_info_of(info.id).pid);
}

TEST(vm_dies_though_its_files_are_open)
{
	static const char *const names[] = { "counters", "log", "extra_regs" };
	int files[ARRAY_SIZE(names)];
	struct report report;
	char byte;
	pid_t vmm;

	REQUIRE_RECORDS();
	REQUIRE_DEBUGFS();
	vmm = start_vmm(&report, 0);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		char *path = format(DEBUGFS "/%d-%llu/vcpu0/%s", vmm,
				    report.vm_id, names[i]);

		WAIT_FOR((files[i] = open(path, O_RDONLY)) >= 0);
		MUST(read(files[i], &byte, 1));
	}
	vpmu_snapshot_of(report.vm_id, 0, 0);

	kill_vmm(vmm);
	WAIT_FOR(is_dead(report.vm_id));
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		EXPECT_LE(0, pread(files[i], &byte, 1, 0));
	EXPECT_CONTAINS(read_fd(files[1]), " value=0x5 ");
	EXPECT_EQ(5, last_tag(report.vm_id, 0, report.reg));
}

TEST(vm_dies_while_it_is_read)
{
	struct report report;
	pid_t vmm;

	REQUIRE_RECORDS();
	vmm = start_vmm(&report, 0);
	MUST(kill(vmm, SIGKILL));
	while (!is_dead(report.vm_id))
		free(vpmu_snapshot_of(report.vm_id, 0, 0));
	EXPECT_EQ(5, last_tag(report.vm_id, 0, report.reg));
}

TEST(vms_that_never_ran_leave_a_dead_vm_its_place_and_name)
{
	char *program = read_file("/proc/self/cmdline");
	struct vpmu_cmdline cmdline;
	struct vpmu_request request = { .out = { VPMU_ARRAY(&cmdline, 1) } };
	struct vm *vm;

	REQUIRE_RECORDS();
	vm = vm_create(NULL);
	add_record(vm->vcpus[0], 1);
	request.vm_id = vpmu_vm_id(vm);
	vm_destroy(vm);
	for (int i = 0; i <= DEAD_VMS_KEPT; i++)
		vm_destroy(vm_create(NULL));
	ASSERT_EQ(0, __vpmu_ioctl(VPMU_GET_CMDLINE, &request));
	EXPECT_GT(cmdline.size, strlen(program));
	EXPECT_STREQ(program, cmdline.text);
	EXPECT_GT(vpmu_status().last_vm_id, request.vm_id + DEAD_VMS_KEPT);
}

TEST_HARNESS_MAIN
