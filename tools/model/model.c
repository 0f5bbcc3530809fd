// SPDX-License-Identifier: GPL-2.0
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "model/model.h"
#include "model/names.h"

/* An interrupt tells what a vCPU does for this long, or until a reset. */
#define RECENT_NS (2 * NSEC_PER_SEC)
/* A write this soon after an interrupt is the handler's. */
#define HANDLER_NS (NSEC_PER_SEC / 1000)
/* That of cycles, sampled some fifty times a second or more. */
#define SHORT_PERIOD BIT_ULL(26)

const struct arch *model_arch(const struct model *model)
{
	return arch_of(model->status.vendor ?: model->host.vendor);
}

const struct vm *model_vm(const struct model *model, u64 id)
{
	for_each_vm(vm, model)
		if (vm->info.id == id)
			return vm;
	return NULL;
}

int vcpu_compare(const void *a, const void *b)
{
	u32 x = ((const struct vpmu_vcpu_info *)a)->id;
	u32 y = ((const struct vpmu_vcpu_info *)b)->id;

	return COMPARE(x, y);
}

const struct vcpu *vm_vcpu(const struct vm *vm, u32 id)
{
	const struct vpmu_vcpu_info key = { .id = id };

	if (!vm->nr_vcpus)
		return NULL;
	return bsearch(&key, vm->vcpus, vm->nr_vcpus, sizeof(*vm->vcpus),
		       vcpu_compare);
}

u32 vm_vcpu_index(const struct vm *vm, u32 id)
{
	const struct vcpu *vcpu = vm_vcpu(vm, id);

	return vcpu ? vcpu->info.index : id;
}

const struct vpmu_counter *vcpu_counter(const struct vcpu *vcpu, u8 id)
{
	for_each_counter(counter, vcpu)
		if (counter->id == id)
			return counter;
	return NULL;
}

const struct vpmu_counter_totals *vcpu_counter_totals(const struct vcpu *vcpu,
						      u8 id)
{
	for_each(history, vcpu->counter_totals, vcpu->nr_counter_totals)
		if (history->id == id)
			return history;
	return NULL;
}

const struct vpmu_reg_totals *vcpu_reg(const struct vcpu *vcpu, u32 reg)
{
	for_each_reg(totals, vcpu)
		if (totals->reg == reg)
			return totals;
	return NULL;
}

bool counter_is_enabled(const struct vpmu_counter *counter)
{
	return counter->state != VPMU_COUNTER_STATE_DISABLED &&
	       counter->state != VPMU_COUNTER_STATE_GLOBALLY_DISABLED;
}

u64 counter_mask(const struct vpmu_counter *counter)
{
	return counter->width < 64 ? BIT_ULL(counter->width) - 1 : ~0ULL;
}

u64 sum_outcomes(const u64 counts[VPMU_NR_OUTCOMES])
{
	u64 sum = 0;

	for (int outcome = 0; outcome < VPMU_NR_OUTCOMES; outcome++)
		sum += counts[outcome];
	return sum;
}

u64 vcpu_pmu_exits(const struct vcpu *vcpu)
{
	u64 exits = vcpu->totals.rdpmc + vcpu->totals.rdpmc_faults;

	for_each_reg(reg, vcpu)
		exits += sum_outcomes(reg->writes) + sum_outcomes(reg->reads);
	return exits;
}

static bool vcpu_has_stolen_counter(const struct vcpu *vcpu)
{
	if (vcpu->has_history)
		return false;
	for_each_counter(counter, vcpu)
		if (counter->state == VPMU_COUNTER_STATE_STOLEN)
			return true;
	for_each(history, vcpu->counter_totals, vcpu->nr_counter_totals)
		if (history->stolen_episodes)
			return true;
	return false;
}

bool model_has_stolen_counter(const struct model *model)
{
	for_each_vm(vm, model)
		for_each_vcpu(vcpu, vm)
			if (vcpu_has_stolen_counter(vcpu))
				return true;
	return false;
}

u64 model_age(const struct model *model, u64 time_ns)
{
	return model->time_ns > time_ns ? model->time_ns - time_ns : 0;
}

bool counter_interrupts_soon(const struct vpmu_counter *counter)
{
	return (counter->flags & VPMU_COUNTER_INTERRUPT) &&
	       (~counter->value & counter_mask(counter)) < SHORT_PERIOD;
}

const struct vpmu_reg_totals *counter_last_reg(const struct vcpu *vcpu, u8 id,
					       enum vpmu_reg_kind kind)
{
	const struct vpmu_reg_totals *last = NULL;

	for_each_reg(reg, vcpu)
		if (reg->kind == kind && reg->counter == id &&
		    reg->last_write.time_ns >
			    (last ? last->last_write.time_ns : 0))
			last = reg;
	return last;
}

struct vpmu_access counter_last_write(const struct vcpu *vcpu, u8 id)
{
	const struct vpmu_reg_totals *reg =
		counter_last_reg(vcpu, id, VPMU_REG_COUNTER);

	return reg ? reg->last_write : (struct vpmu_access){};
}

static bool is_recent(const struct vcpu *vcpu, u64 time_ns)
{
	return time_ns > vcpu->totals.reset_ns &&
	       time_ns + RECENT_NS > vcpu->pmu.time_ns;
}

static u64 period_from(const struct vpmu_counter *counter, u64 value)
{
	/* A guest may have a 64-bit counter overflow at 32 bits. */
	if (counter->width == 64 && value <= UINT32_MAX)
		return (u32)-value;
	return -value & counter_mask(counter);
}

/* Whether it has counted far, and no event in use interrupts but at its wraps. */
static bool only_wraps(const struct vcpu *vcpu, u8 id)
{
	bool far = false;

	for_each(row, vcpu->events, vcpu->nr_events) {
		if (!(row->flags & VPMU_HISTORY_ENABLED) &&
		    !is_recent(vcpu, row->last_ns))
			continue;
		if (row->interrupts > row->counted / LONG_PERIOD + 1)
			return false;
		far |= id < 64 && (row->counters & BIT_ULL(id)) &&
		       row->counted >= LONG_PERIOD;
	}
	return far;
}

/*
 * Interrupts do not identify a sampler: Linux also takes them when it only
 * counts, to extend the counter to 64 bits, and a busy 32-bit counter has some
 * each second. The period that the guest arms does.
 */
static bool counter_samples(const struct vcpu *vcpu,
			    const struct vpmu_counter *counter)
{
	struct vpmu_access write = counter_last_write(vcpu, counter->id);
	u64 period = period_from(counter, write.kept);
	u64 interrupt_ns = vcpu->totals.interrupt_ns;
	bool interrupted = is_recent(vcpu, interrupt_ns);
	bool by_handler = interrupt_ns &&
			  write.time_ns - interrupt_ns < HANDLER_NS;
	bool armed = counter_is_enabled(counter) &&
		     (counter->flags & VPMU_COUNTER_INTERRUPT);

	/* Without the write, only a counter too wide to wrap gives it away. */
	if (!write.time_ns || (vcpu->pmu.unseen & VPMU_UNSEEN_COUNTERS))
		return counter->width > 32 &&
		       ((armed && counter_interrupts_soon(counter)) ||
			(interrupted &&
			 (vcpu->pmu.unseen & VPMU_UNSEEN_COUNTERS)));
	/* Once it has overflowed without being rearmed, it runs free. */
	armed &= period_from(counter, counter->value) <= period;
	/* The handler stops all counters, so a snapshot may find none armed. */
	if (!armed && !(interrupted && is_recent(vcpu, write.time_ns)))
		return false;
	if (!period || period >= LONG_PERIOD)
		return false;
	if (period <= SHORT_PERIOD && by_handler)
		return true;
	/* perf also writes what is left of a long period, to resume it. */
	return (period <= SHORT_PERIOD || by_handler) &&
	       !only_wraps(vcpu, counter->id);
}

static enum activity activity_by_history(const struct vcpu *vcpu)
{
	for_each(row, vcpu->events, vcpu->nr_events)
		if (row->flags & VPMU_HISTORY_ENABLED)
			return ACTIVITY_COUNTING;
	return ACTIVITY_UNKNOWN;
}

enum activity vcpu_activity(const struct vcpu *vcpu)
{
	enum activity activity = ACTIVITY_IDLE;

	if (!vcpu_has_snapshot(vcpu))
		return activity_by_history(vcpu);
	if (!(vcpu->pmu.flags & VPMU_PMU_PRESENT))
		return ACTIVITY_ABSENT;
	for_each_counter(counter, vcpu) {
		if (counter_samples(vcpu, counter))
			return ACTIVITY_SAMPLING;
		if (counter_is_enabled(counter))
			activity = ACTIVITY_COUNTING;
	}
	return activity;
}

enum activity vm_activity(const struct vm *vm)
{
	enum activity greatest = ACTIVITY_ABSENT;

	for_each_vcpu(vcpu, vm) {
		enum activity activity = vcpu_activity(vcpu);

		if (activity > greatest)
			greatest = activity;
	}
	return greatest;
}

const char *activity_name(enum activity activity)
{
	return activity_names[activity].word;
}

const char *vm_activity_name(const struct vm *vm)
{
	return vm_is_dead(vm) ? "dead" : activity_name(vm_activity(vm));
}

void vcpu_free(struct vcpu *vcpu)
{
	free(vcpu->counters);
	free(vcpu->counter_totals);
	free(vcpu->regs);
	free(vcpu->refusals);
	free(vcpu->events);
	free(vcpu->losses);
	free(vcpu->holders);
	free(vcpu->log);
}

void vm_free(struct vm *vm)
{
	for_each_vcpu(vcpu, vm)
		vcpu_free(vcpu);
	free(vm->vcpus);
	free(vm->filter_entries);
}

void model_free(struct model *model)
{
	for_each_vm(vm, model)
		vm_free(vm);
	free(model->vms);
	host_free(&model->host);
	field_set_free(&model->unknown);
	memset(model, 0, sizeof(*model));
}
