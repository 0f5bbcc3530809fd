// SPDX-License-Identifier: GPL-2.0
/* The life of one VM after another, each in a process of its own. */
#include <signal.h>
#include <unistd.h>

#include "pmu.h"
#include "stress.h"

#define MAX_ROUNDS 3
#define MAX_WRITES 350 /* for a vCPU in a round */
#define MAX_STORM_PMIS 64
#define MAX_VMS 64

/* A VMM that checks its own logs. Its descriptor keeps the module loaded. */
struct audit {
	int fd;
	u64 start_ns, kprobe_switches;
	struct follower logs[MAX_STRESS_VCPUS];
};

static bool probes_were_armed(const struct audit *audit)
{
	struct vpmu_status status;
	struct vpmu_request request = { .out = { VPMU_ARRAY(&status, 1) } };

	/* Probes that were just switched on can be of no use yet. */
	device_ask(audit->fd, VPMU_GET_STATUS, &request);
	return status.disarmed_ns < audit->start_ns &&
	       !(audit->kprobe_switches & 1) &&
	       audit->kprobe_switches == READ_ONCE(shared->kprobe_switches);
}

static u64 find_own_vm(int fd)
{
	struct vpmu_vm_info vms[MAX_VMS];
	struct vpmu_request request = { .out = { VPMU_ARRAY(vms, MAX_VMS) } };

	device_ask(fd, VPMU_LIST_VMS, &request);
	if (request.out[0].count > MAX_VMS)
		die("the module has piled up %u VMs", request.out[0].count);
	for (unsigned int i = 0; i < request.out[0].count; i++)
		if (vms[i].pid == getpid() && !(vms[i].flags & VPMU_VM_DEAD))
			return vms[i].id;
	return 0;
}

static void start_audit(struct audit *audit, const struct vm *vm)
{
	u64 id = find_own_vm(audit->fd);

	if (!id && probes_were_armed(audit))
		die("the module missed a new VM");
	for (unsigned int i = 0; i < vm->nr_vcpus; i++)
		audit->logs[i] = (struct follower){ .vm_id = id, .vcpu_id = i };
}

static void finish_audit(struct audit *audit, const struct vcpu *vcpu)
{
	struct follower *log = &audit->logs[vcpu->id];
	u64 made = hammers[vcpu->id].marked_reg_writes, seen = 0;
	static struct totals totals;
	struct vpmu_request request = {
		.vm_id = log->vm_id,
		.vcpu_id = log->vcpu_id,
		.out = { VPMU_ARRAY(&totals.all, 1),
			 VPMU_ARRAY(totals.counters, MAX_COUNTERS),
			 VPMU_ARRAY(totals.regs, MAX_REGS) },
	};

	while (follow_log(audit->fd, log, ~0U))
		;
	if (!device_ask(audit->fd, VPMU_GET_TOTALS, &request)) {
		if (probes_were_armed(audit))
			die("the module missed vCPU %u", vcpu->id);
		return;
	}
	if (log->read + log->lost != totals.all.records)
		die("%llu records were read and %llu lost, of %llu written",
		    log->read, log->lost, totals.all.records);

	totals.nr_regs = request.out[2].count;
	if (totals.nr_regs > MAX_REGS)
		die("the totals have %u registers", totals.nr_regs);
	for (unsigned int i = 0; i < VPMU_NR_OUTCOMES; i++)
		seen += totals_reg(&totals, marked_reg(vcpu)).writes[i];
	if (seen > made || (seen < made && probes_were_armed(audit)))
		die("the guest wrote to %#x %llu times, and the module saw %llu",
		    marked_reg(vcpu), made, seen);
	check_records(audit->fd, log->vm_id, log->vcpu_id, true);
	COUNT(audits, 1);
	COUNT(records_read, log->read);
	COUNT(records_lost, log->lost);
}

static struct vm *create_random_vm(u64 *random)
{
	static const struct event_filter filter = {
		.allow = true,
		.nr_events = 1,
		.events = { EVENT_INSTRUCTIONS },
	};
	struct vm_config config = {};
	struct vm *vm;

	config.nr_vcpus = one_in(random, 2) ? 1 : 2 + one_in(random, 4);
	config.no_pmu = one_in(random, 16);
	config.no_irqchip = one_in(random, 16);
	if (!config.no_pmu && one_in(random, 8))
		config.filter = &filter;
	vm = vm_create(&config);
	for (unsigned int i = 0; i < vm->nr_vcpus; i++)
		hammers[i].random = random_u64(random);
	return vm;
}

static void write_from_vmm(struct vcpu *vcpu, u64 *random)
{
	for (unsigned int n = random_below(random, 4); n; n--) {
		u32 reg = random_reg(vcpu, random);
		u64 value;

		if (one_in(random, 2) || !__vcpu_get_reg(vcpu, reg, &value))
			value = random_edgy(random);
		__vcpu_set_reg(vcpu, reg, value & ~MARK);
	}
}

/* Each round has new threads, so backing events outlive those they count. */
static void run_round(struct vm *vm, struct audit *audit, u64 *random)
{
	u64 writes = 0;

	for (unsigned int i = 0; i < vm->nr_vcpus; i++) {
		struct vcpu *vcpu = vm->vcpus[i];
		u64 n = random_below(random, MAX_WRITES);

		if (vcpu->pmu.nr_general && one_in(random, 4))
			queue_storm(vcpu,
				    1 + random_below(random, MAX_STORM_PMIS));
		else if (vcpu->pmu.nr_general && one_in(random, 24))
			queue_many_events(vcpu);
		queue_call(vcpu, guest_hammer, n);
		writes += n;
		vcpu_start(vcpu);
	}
	for (unsigned int i = 0; i < vm->nr_vcpus; i++) {
		struct vcpu *vcpu = vm->vcpus[i];

		for (int n = 0; audit->logs[i].vm_id && n < 3; n++) {
			usleep(random_below(random, 1000));
			follow_log(audit->fd, &audit->logs[i],
				   random_u64(random));
		}
		vcpu_join(vcpu);
		write_from_vmm(vcpu, random);
	}
	COUNT(writes, writes);
}

/* Dies with each vCPU writing, spinning or halted. */
static void die_violently(struct vm *vm, u64 *random)
{
	for (unsigned int i = 0; i < vm->nr_vcpus; i++) {
		struct vcpu *vcpu = vm->vcpus[i];

		if (!vm->config.no_irqchip && one_in(random, 3))
			queue_halt(vcpu);
		else if (one_in(random, 2))
			queue_spin(vcpu);
		else
			queue_call(vcpu, guest_hammer, ~0ULL);
		vcpu_start(vcpu);
	}
	usleep(random_below(random, 5000));
	COUNT(vms_killed, 1);
	kill(getpid(), SIGKILL);
}

static void live(u64 random)
{
	struct audit audit = { .fd = one_in(&random, 2) ? device_open() : -1 };
	struct vm *vm;

	audit.start_ns = now_ns();
	audit.kprobe_switches = READ_ONCE(shared->kprobe_switches);
	vm = create_random_vm(&random);
	COUNT(vms_alive, 1);
	COUNT(vms_starting, -1);
	if (audit.fd >= 0)
		start_audit(&audit, vm);
	if (one_in(&random, 8)) {
		close(vm->fd);
		vm->fd = -1;
	}
	for (int n = random_below(&random, MAX_ROUNDS); n >= 0; n--)
		run_round(vm, &audit, &random);
	for (unsigned int i = 0; i < vm->nr_vcpus; i++) {
		COUNT(pmis, vm->vcpus[i]->pmis);
		if (audit.logs[i].vm_id)
			finish_audit(&audit, vm->vcpus[i]);
	}

	if (one_in(&random, 3))
		die_violently(vm, &random);
	else if (one_in(&random, 2))
		vm_destroy(vm);
}

static bool claim_launch(void)
{
	u64 launches = READ_ONCE(shared->launches);

	return launches < READ_ONCE(shared->allowed_launches) &&
	       __sync_bool_compare_and_swap(&shared->launches, launches,
					    launches + 1);
}

static void launch_vm(u64 seed)
{
	u64 start = now_ns();

	reap(spawn(live, seed));
	COUNT(vms_alive, -1);
	WRITE_ONCE(shared->life_ns,
		   (3 * READ_ONCE(shared->life_ns) + now_ns() - start) / 4);
	COUNT(lifetimes, 1);
}

void launch_vms(u64 seed)
{
	while (!READ_ONCE(shared->finished)) {
		COUNT(vms_starting, 1);
		if (__atomic_load_n(&shared->hold_vms, __ATOMIC_SEQ_CST) ||
		    !claim_launch()) {
			COUNT(vms_starting, -1);
			nap();
			continue;
		}
		launch_vm(random_u64(&seed));
	}
}
