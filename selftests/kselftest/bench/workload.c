// SPDX-License-Identifier: GPL-2.0
/* What each kind of VM exit costs the host, under each observer. */
#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "bench.h"
#include "guest.h"

/* Short enough that most batches see no timer tick, even on an emulated host. */
#define BATCH 16
/* The meter is off by up to this much, and no hook is that cheap. */
#define METER_ERROR 7
#define OVERFLOW_PERIOD 100

static struct pmu_switch counter;

static u64 select_value;

static void guest_write_same_select(u64 n)
{
	u32 reg = pmu_select_reg(guest_self(), 0);

	while (n--)
		guest_write(reg, select_value);
}

/* It counts cycles, so that KVM has no emulated instruction to add. */
guest_fn prepare_same_select(struct vcpu *vcpu)
{
	counter = queue_program(vcpu, 0, EVENT_CYCLES, COUNT_ALL);
	select_value = pmu_select(EVENT_CYCLES, COUNT_ALL);
	queue_start(vcpu, counter);
	return guest_write_same_select;
}

static guest_fn prepare_idle_select(struct vcpu *vcpu)
{
	select_value = EVENT_CYCLES;
	return guest_write_same_select;
}

guest_fn prepare_emulation(struct vcpu *vcpu)
{
	queue_start(vcpu,
		    queue_program(vcpu, 0, EVENT_INSTRUCTIONS, COUNT_ALL));
	return guest_exit_loop;
}

static void guest_toggle(u64 n)
{
	for (; n; n -= 2) {
		guest_write(counter.stop_reg, counter.stop);
		guest_write(counter.start_reg, counter.start);
	}
}

static guest_fn prepare_toggle(struct vcpu *vcpu)
{
	prepare_same_select(vcpu);
	return guest_toggle;
}

static void guest_read_counter(u64 n)
{
	u32 reg = pmu_counter_reg(guest_self(), 0);
	u64 value;

	while (n--)
		guest_read(reg, &value);
}

static guest_fn prepare_read(struct vcpu *vcpu)
{
	prepare_same_select(vcpu);
	return guest_read_counter;
}

static void guest_overflow(u64 n)
{
	struct vcpu *vcpu = guest_self();
	u64 start = -OVERFLOW_PERIOD & pmu_counter_mask(vcpu, 0);

	while (n--) {
		u64 before = READ_ONCE(vcpu->pmis);

		guest_write(pmu_counter_reg(vcpu, 0), start);
		while (READ_ONCE(vcpu->pmis) == before)
			;
	}
}

static guest_fn prepare_overflow(struct vcpu *vcpu)
{
	queue_start(vcpu, queue_program(vcpu, 0, EVENT_INSTRUCTIONS,
					COUNT_ALL | COUNT_INTERRUPT));
	queue_handle_pmis(vcpu, 0, 0, 0);
	return guest_overflow;
}

static const struct workload pmu_workloads[] = {
	{ "idle", "select write, no counter runs", prepare_idle_select,
	  .of_tracepoint = { 0.35 } },
	{ "same", "select write, same value", prepare_same_select },
	{ "toggle", "write that toggles the counter", prepare_toggle,
	  .of_tracepoint = { 0.5, 1 } },
	{ "read", "counter read", prepare_read, .of_tracepoint = { 0, 1 } },
	{ "overflow", "counter set, overflow and PMI", prepare_overflow },
	{}
};

static const struct workload *nth_workload(size_t n)
{
	size_t shared = ARRAY_SIZE(pmu_workloads) - 1;
	const struct workload *workload =
		n < shared ? &pmu_workloads[n] : &arch_workloads[n - shared];

	return workload->name ? workload : NULL;
}

const struct workload *find_workload(const char *name)
{
	for (size_t n = 0; nth_workload(n); n++)
		if (!strcmp(nth_workload(n)->name, name))
			return nth_workload(n);
	return NULL;
}

void list_workloads(void)
{
	for (size_t n = 0; nth_workload(n); n++)
		printf("  %-10s %s\n", nth_workload(n)->name,
		       nth_workload(n)->title);
}

static struct cost typical_run(struct vcpu *vcpu, int meter, guest_fn fn, u64 n,
			       unsigned int batches)
{
	u64 instructions[MAX_BATCHES], ns[MAX_BATCHES];

	for (unsigned int i = 0; i < batches; i++) {
		instructions[i] = -meter_read(meter);
		ns[i] = -now_ns();
		queue_call(vcpu, fn, n);
		vcpu_run(vcpu);
		ns[i] += now_ns();
		instructions[i] += meter_read(meter);
	}
	return (struct cost){ undisturbed(instructions, batches),
			      undisturbed(ns, batches) };
}

struct cost cost_of(struct vcpu *vcpu, guest_fn fn, unsigned int batches)
{
	int meter = meter_open(0);
	struct cost few, many;

	/* The first run sets the vCPU up, and faults its pages in. */
	typical_run(vcpu, meter, fn, 2, 1);
	few = typical_run(vcpu, meter, fn, 2, batches);
	many = typical_run(vcpu, meter, fn, 2 + BATCH, batches);
	close(meter);
	return (struct cost){ (many.instructions - few.instructions) / BATCH,
			      (many.ns - few.ns) / BATCH };
}

struct cost measure_workload(const struct workload *workload)
{
	struct vm *vm = vm_create(NULL);
	struct vcpu *vcpu = vm->vcpus[0];
	struct cost cost = cost_of(vcpu, workload->prepare(vcpu), MAX_BATCHES);

	if (vcpu->faults)
		die("the guest faulted in '%s'", workload->name);
	vm_destroy(vm);
	return cost;
}

static void print_row(const char *title, const double figures[NR_OBSERVERS])
{
	printf("%-31s %10.0f", title, figures[OBSERVER_NONE]);
	for (int i = OBSERVER_NONE + 1; i < NR_OBSERVERS; i++) {
		if (isnan(figures[i]))
			printf(" %10s", "n/a");
		else
			printf(" %+10ld",
			       lround(figures[i] - figures[OBSERVER_NONE]));
	}
}

static void print_heading(const char *unit)
{
	printf("\n%-31s", unit);
	for (int i = 0; i < NR_OBSERVERS; i++)
		printf(" %10s", observer_name(i));
	putchar('\n');
}

static void judge(const struct workload *workload,
		  const double figures[NR_OBSERVERS])
{
	double alone = figures[OBSERVER_NONE], limit = workload->at_most;
	double share = workload->of_tracepoint[arch_target];

	if (share)
		limit = share * (figures[OBSERVER_TRACEPOINT] - alone);
	if (workload->of_kvm)
		limit = workload->of_kvm * alone;
	if ((workload->has_target || share || workload->of_kvm) &&
	    !isnan(limit))
		print_target(round(figures[OBSERVER_VPMU] - alone) <=
				     (limit ?: METER_ERROR),
			     "at most %.0f%s", limit,
			     limit ? "" : ", within the meter's error");
	else
		putchar('\n');
}

/* On arm64, a kretprobe takes a breakpoint and then steps over an instruction. */
static void print_exceptions(void)
{
	printf("\n%-31s %10s %10s\n", "What vpmu adds to each", "kretprobes",
	       arch_target ? "exceptions" : "");
	for (size_t n = 0; nth_workload(n); n++) {
		struct vm *vm = vm_create(NULL);
		struct vcpu *vcpu = vm->vcpus[0];
		guest_fn work = nth_workload(n)->prepare(vcpu);
		double each;

		queue_call(vcpu, work, 2);
		vcpu_run(vcpu);
		start_counting_kretprobes();
		queue_call(vcpu, work, BATCH);
		vcpu_run(vcpu);
		each = stop_counting_kretprobes() / BATCH;
		vm_destroy(vm);
		printf("%-31s %10.1f", nth_workload(n)->title, each);
		printf(arch_target ? " %10.1f\n" : "\n", 2 * each);
	}
}

void bench_exits(void)
{
	double instructions[16][NR_OBSERVERS], ns[16][NR_OBSERVERS];

	for (int i = 0; i < NR_OBSERVERS; i++) {
		bool possible = observe_with(i);

		for (size_t n = 0; nth_workload(n); n++) {
			struct cost cost = { NAN, NAN };

			if (possible)
				cost = measure_workload(nth_workload(n));
			instructions[n][i] = cost.instructions;
			ns[n][i] = cost.ns;
		}
	}
	print_heading("Host instructions for each");
	for (size_t n = 0; nth_workload(n); n++) {
		print_row(nth_workload(n)->title, instructions[n]);
		judge(nth_workload(n), instructions[n]);
	}
	print_exceptions();
	print_heading("Nanoseconds for each");
	for (size_t n = 0; nth_workload(n); n++) {
		print_row(nth_workload(n)->title, ns[n]);
		putchar('\n');
	}
}
