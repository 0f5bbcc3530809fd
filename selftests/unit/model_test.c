// SPDX-License-Identifier: GPL-2.0
/* Names, the choice of VMs and what is derived from one snapshot. */
#include <stdlib.h>
#include <string.h>

#include "events/identify.h"
#include "harness.h"
#include "model/names.h"
#include "model/select.h"
#include "source/host.h"

#define PARSE(words) parse_cmdline(words, sizeof(words))

static struct vmm_process parse_cmdline(const char *words, size_t length)
{
	struct vmm_process process = { .comm = "comm" };

	vmm_parse_cmdline(&process, words, length);
	return process;
}

TEST(command_lines)
{
	struct vmm_process libvirt = PARSE(
		"/usr/libexec/qemu-kvm\0-name\0guest=a,,b,debug-threads=on\0"
		"-uuid\0ABCDEF00-1\0-chardev\0socket,id=charmonitor,fd=3");

	CHECK_EQ(libvirt.vmm, VMM_LIBVIRT);
	CHECK_STR(libvirt.name, "a,b");
	CHECK_STR(libvirt.uuid, "abcdef00-1");

	CHECK_STR(PARSE("qemu-system-x86_64\0--name\0web1,process=x").name,
		  "web1");
	CHECK_STR(PARSE("kvm\0-name\0\033[2J\n").name, "?[2J?");
	CHECK_STR(PARSE("qemu\0-name").name, "comm");
	CHECK_STR(PARSE("/firecracker\0--id\0fc1").name, "fc1");
	CHECK_STR(PARSE("firecracker-v1.7\0--id=fc2").name, "fc2");
	CHECK_STR(PARSE("/qemu/other\0-name\0x").name, "comm");
}

TEST(a_process_without_a_command_line_goes_by_its_name)
{
	struct vmm_process process = { .comm = "qemu-system-x86" };

	vmm_parse_cmdline(&process, "", 0);
	CHECK_EQ(process.vmm, VMM_QEMU);
	CHECK_STR(process.name, "qemu-system-x86");
}

TEST(any_command_line_gives_a_clean_name)
{
	static const char *const pieces[] = {
		"",	"-name", "guest=", ",", "-uuid",
		"--id", "\xff",	 "\033",   "=",
	};

	for (int round = 0; round < 2000; round++) {
		char words[1024] = "qemu", clean[128];
		size_t length = sizeof("qemu");
		struct vmm_process process;

		for (u64 n = test_random_below(150); n; n--) {
			const char *piece =
				pieces[test_random_below(ARRAY_SIZE(pieces))];

			length = stpcpy(words + length, piece) - words +
				 test_random_below(2) * !(n % 3);
		}
		process = parse_cmdline(words, length);
		CHECK(process.name[0]);
		CHECK_STR(process.name, TEXT_COPY(clean, process.name));
	}
}

TEST(cpuinfo)
{
	struct host x86 = {}, arm = {};

	host_parse_cpuinfo(&x86, "vendor_id\t: AuthenticAMD\ncpu family\t: 25\n"
				 "model\t\t: 17\nflags\t\t: fpu hypervisor\n\n"
				 "model\t\t: 99\n");
	CHECK_EQ(x86.vendor, VPMU_VENDOR_AMD);
	CHECK_EQ(x86.family, 25);
	CHECK_EQ(x86.model, 17);
	CHECK_EQ(x86.hypervisor, 1);

	host_parse_cpuinfo(&arm, "CPU implementer\t: 0x41\nCPU part\t: 0xd0c");
	CHECK_EQ(arm.vendor, VPMU_VENDOR_ARM64);
	CHECK_EQ(arm.model, 0xd0c);
	CHECK_EQ(arm.hypervisor, UNKNOWN);
}

TEST(a_cpu_of_an_unknown_maker_is_unknown)
{
	struct model model = {};
	struct host riscv = {};

	/* Its family and model would be a Haswell's. */
	host_parse_cpuinfo(
		&model.host,
		"vendor_id\t: CentaurHauls\ncpu family\t: 6\nmodel\t\t: 70\n");
	CHECK_EQ(model.host.vendor, 0);
	CHECK_STR(host_cpu_type(&model)->title, "unknown CPU");
	CHECK_STR(reg_name(model_arch(&model), 0x186).s, "0x186");

	/* KVM's word on the PMU that it emulates names registers, not a model. */
	model.status.vendor = VPMU_VENDOR_INTEL;
	CHECK_STR(host_cpu_type(&model)->title, "unknown CPU");
	CHECK_STR(reg_name(model_arch(&model), 0x186).s, "PERFEVTSEL0");

	host_parse_cpuinfo(&riscv, "hart\t: 0\nisa\t: rv64imafdc\n");
	CHECK_EQ(riscv.vendor, 0);
}

TEST(register_names)
{
	u32 regs[REG_FAMILY_MAX];

	CHECK_STR(reg_name(&arch_intel, 0x1a7).s, "OFFCORE_RSP_1");
	CHECK_STR(reg_name(&arch_amd, 0xc0010203).s, "PERF_CTR1");
	CHECK_STR(reg_name(&arch_intel, 0x10).s, "0x10");
	CHECK_EQ(reg_parse(&arch_intel, "msr_offcore_rsp", regs), 2);
	CHECK_EQ(regs[1], 0x1a7);
	CHECK_EQ(reg_parse(&arch_intel, "IA32_PERFEVTSEL3", regs), 1);
	CHECK_EQ(regs[0], 0x189);
	CHECK_EQ(reg_parse(&arch_arm64, "pmevtyper_el0", regs), 31);
	CHECK_EQ(reg_parse(&arch_arm64, "PERFEVTSEL", regs), 0);
	CHECK_EQ(reg_parse(&arch_intel, "", regs), 0);
}

TEST(a_register_name_parses_back)
{
	for (const struct name *v = vendor_names; v->word; v++) {
		u32 base = v->value == VPMU_VENDOR_AMD	 ? 0xc0010000 :
			   v->value == VPMU_VENDOR_ARM64 ? 0xdc00 :
							   0;
		u32 regs[REG_FAMILY_MAX];

		for (u32 reg = base; reg < base + 0x700; reg++)
			if (CHECK_EQ(reg_parse(
					     arch_of(v->value),
					     reg_name(arch_of(v->value), reg).s,
					     regs),
				     1))
				CHECK_EQ(regs[0], reg);
	}
}

static void add_vm(struct model *model, const char *name, s32 pid, u32 flags)
{
	struct vm *vm = ARRAY_APPEND(model->vms, model->nr_vms);

	vm->info = (struct vpmu_vm_info){ .id = model->nr_vms, .flags = flags };
	vm->process.pid = pid;
	TEXT_COPY(vm->process.name, name);
	ARRAY_APPEND(vm->vcpus, vm->nr_vcpus)->info.tid = pid + 1;
}

/* The ids of the VMs that @name chooses, as the digits of a number. */
static u64 choose(const char *name, bool dead_too)
{
	const struct vm_query query = { name, 0, dead_too };
	struct model model = {};
	u64 ids = 0;

	add_vm(&model, "web", 100, VPMU_VM_DEAD);
	add_vm(&model, "web", 200, 0);
	add_vm(&model, "WEB", 300, 0);
	add_vm(&model, "twin", 400, 0);
	add_vm(&model, "twin", 500, 0);
	add_vm(&model, "pair", 600, 0);
	add_vm(&model, "pair", 600, 0);
	add_vm(&model, "200", 700, 0);
	TEXT_COPY(model.vms[2].process.uuid, "abc-1");
	if (!model_select(&model, &query))
		for_each_vm(vm, &model)
			ids = ids * 10 + vm->info.id;
	model_free(&model);
	return ids;
}

TEST(naming_a_vm)
{
	CHECK_EQ(choose(NULL, false), 2345678);
	CHECK_EQ(choose(NULL, true), 12345678);
	CHECK_EQ(choose("web", false), 2);
	CHECK_EQ(choose("WEB", false), 3);
	CHECK_EQ(choose("100", false), 1);
	CHECK_EQ(choose("401", false), 4);
	CHECK_EQ(choose("ABC-1", false), 3);
	CHECK_EQ(choose("Pair", false), 67);
	CHECK_EQ(choose("600-7", false), 7);
	CHECK_STR(test_stderr(), "");
}

TEST(a_name_that_fits_none_or_several)
{
	CHECK_EQ(choose("twin", false), 0);
	CHECK_CONTAINS(test_stderr(),
		       "400-4  twin (pid 400)\n      500-5  twin");
	/* A VM cannot take over another's pid by its name. */
	CHECK_EQ(choose("200", false), 0);
	CHECK_CONTAINS(test_stderr(), "fits 2 VMs");
	CHECK_EQ(choose("200-2", false), 2);
	CHECK_EQ(choose("", false), 0);
	CHECK_EQ(choose("0", false), 0);
	CHECK_CONTAINS(test_stderr(), "no such VM: '0'");
}

/* Three runs of one machine, in QEMU; the last one lives if @alive. */
static u64 choose_run(const char *name, bool alive, bool dead_too)
{
	const struct vm_query query = { name, 0, dead_too };
	struct model model = {};
	u64 ids = 0;

	for (int run = 1; run <= 3; run++) {
		add_vm(&model, "web", 100 * run,
		       alive && run == 3 ? 0 : VPMU_VM_DEAD);
		TEXT_COPY(model.vms[run - 1].process.comm,
			  run == 1 ? "kvm" : "qemu");
	}
	if (!model_select(&model, &query))
		for_each_vm(vm, &model)
			ids = ids * 10 + vm->info.id;
	model_free(&model);
	return ids;
}

TEST(a_name_means_the_last_run_of_a_machine)
{
	CHECK_EQ(choose_run("web", true, false), 3);
	CHECK_EQ(choose_run("web", false, false), 3);
	CHECK_EQ(choose_run("web", true, true), 123);
	CHECK_EQ(choose_run("web", false, true), 123);
	CHECK_EQ(choose_run("200", true, true), 2);
	CHECK_EQ(choose_run("kvm", true, false), 1);
}

TEST(withholding)
{
	struct model model = { .host.offcore_vms = "7,100,900" };

	add_vm(&model, "web", 100, 0);
	*ARRAY_APPEND(model.host.holders, model.host.nr_holders) =
		(struct perf_holder){ 5, "secret", 1 };
	model_withhold_others(&model);
	CHECK_STR(model.host.offcore_vms, "100");
	CHECK_STR(model.host.holders[0].comm, "");
	model_free(&model);
}

TEST(activity)
{
	struct vpmu_counter counter = { .state = VPMU_COUNTER_STATE_DISABLED,
					.width = 48 };
	struct vcpu vcpu = { .counters = &counter, .nr_counters = 1 };

	CHECK_EQ(vcpu_activity(&vcpu), ACTIVITY_UNKNOWN);
	vcpu.pmu.time_ns = 10 * NSEC_PER_SEC;
	CHECK_EQ(vcpu_activity(&vcpu), ACTIVITY_ABSENT);
	vcpu.pmu.flags = VPMU_PMU_PRESENT;
	CHECK_EQ(vcpu_activity(&vcpu), ACTIVITY_IDLE);

	/* A mediated guest arms it unseen: as perf stat does, then perf record. */
	vcpu.pmu.unseen = VPMU_UNSEEN_COUNTERS;
	counter.state = VPMU_COUNTER_STATE_COUNTING;
	counter.flags = VPMU_COUNTER_INTERRUPT;
	counter.value = BIT_ULL(47) + 1;
	CHECK_EQ(vcpu_activity(&vcpu), ACTIVITY_COUNTING);
	counter.value = BIT_ULL(48) - 100000;
	CHECK_EQ(vcpu_activity(&vcpu), ACTIVITY_SAMPLING);

	counter.state = VPMU_COUNTER_STATE_GLOBALLY_DISABLED;
	vcpu.totals.interrupt_ns = 9 * NSEC_PER_SEC;
	CHECK_EQ(vcpu_activity(&vcpu), ACTIVITY_SAMPLING);
	vcpu.totals.interrupt_ns = 7 * NSEC_PER_SEC;
	CHECK_EQ(vcpu_activity(&vcpu), ACTIVITY_IDLE);
}

#define MS (NSEC_PER_SEC / 1000)
#define COUNTING_PERIOD (BIT_ULL(31) - 1)

/* A vCPU, ten seconds old, whose 32-bit counter is set to interrupt. */
struct narrow {
	struct vpmu_counter counter;
	struct vpmu_reg_totals reg;
	struct vpmu_event_history row, earlier;
	u64 interrupt_ns, reset_ns;
};

static struct narrow armed(u64 period, u64 time_ns)
{
	return (struct narrow){
		.counter = { .state = VPMU_COUNTER_STATE_COUNTING,
			     .width = 32,
			     .flags = VPMU_COUNTER_INTERRUPT,
			     .value = (u32)-period },
		.reg = { .kind = VPMU_REG_COUNTER,
			 .last_write = { time_ns, -period, (u32)-period } },
		.row = { .counters = 1, .flags = VPMU_HISTORY_ENABLED },
	};
}

static struct narrow rearmed(u64 period, u64 interrupts)
{
	struct narrow narrow = armed(period, 9900 * MS + 20000);

	narrow.interrupt_ns = 9900 * MS;
	narrow.row.interrupts = interrupts;
	narrow.row.counted = interrupts * period;
	return narrow;
}

static enum activity activity_of(struct narrow narrow)
{
	return vcpu_activity(&(struct vcpu){
		.pmu = { .time_ns = 10000 * MS, .flags = VPMU_PMU_PRESENT },
		.totals.interrupt_ns = narrow.interrupt_ns,
		.totals.reset_ns = narrow.reset_ns,
		.counters = &narrow.counter,
		.nr_counters = 1,
		.regs = &narrow.reg,
		.nr_regs = 1,
		.events = (struct vpmu_event_history[]){ narrow.row,
							 narrow.earlier },
		.nr_events = 2,
	});
}

TEST(a_busy_narrow_counter_only_counts)
{
	struct narrow narrow = rearmed(COUNTING_PERIOD, 10);

	CHECK_EQ(activity_of(narrow), ACTIVITY_COUNTING);
	narrow.counter.value = UINT32_MAX - 1000;
	CHECK_EQ(activity_of(narrow), ACTIVITY_COUNTING);

	/* perf resumes the event with what was left of its period. */
	narrow.reg = armed(5000, 9990 * MS).reg;
	CHECK_EQ(activity_of(narrow), ACTIVITY_COUNTING);

	/* Another event was sampled earlier. */
	narrow.earlier = (struct vpmu_event_history){ .interrupts = 100000,
						      .last_ns = 1000 * MS };
	CHECK_EQ(activity_of(narrow), ACTIVITY_COUNTING);

	/* The same event was sampled earlier. */
	narrow = rearmed(COUNTING_PERIOD, 10);
	narrow.row.interrupts = 100000;
	CHECK_EQ(activity_of(narrow), ACTIVITY_COUNTING);
	narrow.reg = armed(500000000, 9990 * MS).reg;
	CHECK_EQ(activity_of(narrow), ACTIVITY_COUNTING);

	/* It runs free, and was never written. */
	narrow.reg.last_write = (struct vpmu_access){};
	narrow.counter.value = UINT32_MAX - 1000;
	CHECK_EQ(activity_of(narrow), ACTIVITY_COUNTING);
}

TEST(a_short_period_is_sampling)
{
	struct narrow narrow = armed(100000, 1000 * MS);

	CHECK_EQ(activity_of(narrow), ACTIVITY_SAMPLING);
	narrow.counter.value = 5000; /* past the overflow, and not rearmed */
	CHECK_EQ(activity_of(narrow), ACTIVITY_COUNTING);
	narrow = armed(100000, 1000 * MS);
	narrow.counter.flags = 0;
	CHECK_EQ(activity_of(narrow), ACTIVITY_COUNTING);
	CHECK_EQ(activity_of(rearmed(300000000, 20)), ACTIVITY_SAMPLING);

	/* The same event was counted for an hour before. */
	narrow = rearmed(100000, 20);
	narrow.row.counted += 10000000000000;
	CHECK_EQ(activity_of(narrow), ACTIVITY_SAMPLING);

	/* A guest that takes arm64's 64-bit counters for 32-bit ones. */
	narrow = rearmed(100000, 20);
	narrow.counter.width = 64;
	CHECK_EQ(activity_of(narrow), ACTIVITY_SAMPLING);

	/* In the guest's handler, and long after its profiler has ended. */
	narrow = rearmed(100000, 20);
	narrow.counter.state = VPMU_COUNTER_STATE_GLOBALLY_DISABLED;
	CHECK_EQ(activity_of(narrow), ACTIVITY_SAMPLING);
	narrow.reset_ns = 9950 * MS;
	CHECK_EQ(activity_of(narrow), ACTIVITY_IDLE);
	narrow.reset_ns = 0;
	narrow.interrupt_ns = narrow.reg.last_write.time_ns = 7000 * MS;
	CHECK_EQ(activity_of(narrow), ACTIVITY_IDLE);
	/* The interrupt is another counter's. */
	narrow.interrupt_ns = 9900 * MS;
	CHECK_EQ(activity_of(narrow), ACTIVITY_IDLE);
}
