// SPDX-License-Identifier: GPL-2.0
#include "doctor/facts.h"
#include "events/identify.h"

static const struct vpmu_access no_access;

const struct vpmu_reg_totals *latest_write(const struct context *ctx,
					   enum vpmu_reg_kind kind)
{
	return counter_last_reg(ctx->vcpu, ctx->counter->id, kind);
}

/* One that is set up, and filtered, apart from the general counters. */
static bool is_fixed_counter(const struct context *ctx)
{
	return ctx->arch->regs.fixed_control &&
	       ctx->counter->id >= ctx->arch->first_fixed;
}

const struct vpmu_reg_totals *select_totals(const struct context *ctx)
{
	return is_fixed_counter(ctx) ?
		       vcpu_reg(ctx->vcpu, ctx->arch->regs.fixed_control) :
		       latest_write(ctx, VPMU_REG_SELECT);
}

const struct vpmu_access *select_write(const struct context *ctx)
{
	const struct vpmu_reg_totals *reg = select_totals(ctx);

	return reg ? &reg->last_write : &no_access;
}

const struct vpmu_access *value_write(const struct context *ctx)
{
	const struct vpmu_reg_totals *reg = latest_write(ctx, VPMU_REG_COUNTER);

	return reg ? &reg->last_write : &no_access;
}

u64 guest_writes(const struct context *ctx, u32 reg)
{
	const struct vpmu_reg_totals *totals = vcpu_reg(ctx->vcpu, reg);

	return totals ? sum_outcomes(totals->writes) : 0;
}

/* Those of the counter's own register, without RDPMC. */
u64 guest_reads(const struct context *ctx)
{
	u64 reads = 0;

	for_each_reg(reg, ctx->vcpu)
		if (reg->kind == VPMU_REG_COUNTER &&
		    reg->counter == ctx->counter->id)
			reads += sum_outcomes(reg->reads);
	return reads;
}

bool guest_has_read(const struct context *ctx)
{
	u8 id = ctx->counter->id;

	return guest_reads(ctx) ||
	       (id < 64 && ctx->vcpu->totals.rdpmc_counters & BIT_ULL(id));
}

static u64 vmm_writes(const struct context *ctx, u32 reg)
{
	const struct vpmu_reg_totals *totals = vcpu_reg(ctx->vcpu, reg);

	return totals ? sum_outcomes(totals->vmm_writes) : 0;
}

u64 last_guest_write_ns(const struct vcpu *vcpu)
{
	u64 last = 0;

	for_each_reg(reg, vcpu)
		if (reg->last_write.time_ns > last)
			last = reg->last_write.time_ns;
	return last;
}

/* When the guest last wrote the counter's select or value. */
u64 guest_wrote_counter_ns(const struct context *ctx)
{
	u64 select = select_write(ctx)->time_ns;
	u64 value = value_write(ctx)->time_ns;

	return select > value ? select : value;
}

const struct vpmu_counter_totals *counter_history(const struct context *ctx)
{
	static const struct vpmu_counter_totals none;

	return vcpu_counter_totals(ctx->vcpu, ctx->counter->id) ?: &none;
}

/*
 * Whether the counter has ever been on. Its value alone cannot tell: it may
 * have counted nothing, or have wrapped to exactly 0. Where the module cannot see
 * the global enable, it books time to any event that is set up, so that only a
 * count is proof.
 */
bool counter_has_run(const struct context *ctx)
{
	const struct vpmu_counter *counter = ctx->counter;

	for_each(event, ctx->vcpu->events, ctx->vcpu->nr_events) {
		if (!event->counted &&
		    ctx->vcpu->pmu.unseen & VPMU_UNSEEN_GLOBAL)
			continue;
		if (event_was_on(event, counter->id))
			return true;
		if (selects_code(ctx, counter, ctx->arch->events.chain_code) &&
		    event_was_on(event, counter->id - 1))
			return true;
	}
	return counter_history(ctx)->overflows ||
	       (counter->value && (counter->value ^ value_write(ctx)->kept) &
					  counter_mask(counter));
}

/* Whether the guest's last write to the enable-set register named the counter. */
bool guest_set_enable_bit(const struct context *ctx)
{
	u32 reg = ctx->arch->regs.enable_set;

	return reg &&
	       vcpu_asked(ctx->vcpu, reg) & BIT_ULL(ctx->counter->id & 31);
}

bool guest_uses_counter(const struct context *ctx)
{
	return guest_wrote_counter_ns(ctx) || guest_set_enable_bit(ctx);
}

/*
 * Where KVM resets registers to a pattern, it enables some counters that the
 * guest has never touched.
 */
bool may_be_left_from_reset(const struct context *ctx)
{
	return ctx->arch->reset_pattern && !guest_uses_counter(ctx);
}

/*
 * A counter that the guest was not seen to set up is in use all the same if the
 * VM is older than the module, or if the guest never wrote the global enable:
 * then the VMM has restored it.
 */
bool counter_is_running(const struct context *ctx)
{
	return counter_is_enabled(ctx->counter) &&
	       (!may_be_left_from_reset(ctx) ||
		ctx->vm->info.flags & VPMU_VM_PREEXISTING ||
		!guest_writes(ctx, ctx->arch->regs.global_enable));
}

/* @code is one of the special codes of struct arch_events, and may be 0. */
bool selects_code(const struct context *ctx, const struct vpmu_counter *counter,
		  u64 code)
{
	return code && select_code(ctx->cpu, counter->select) == code;
}

bool refused_for_guest(const struct vpmu_reg_totals *reg)
{
	return reg && reg->last_refused.time_ns &&
	       reg->last_refused.origin != VPMU_ORIGIN_VMM;
}

/*
 * A refusal holds until the guest writes the register again or the vCPU is
 * reset. It is over at once if the guest wrote a select without the enable
 * bit, as it was then stopping the counter anyway.
 */
enum answer refusal_holds(const struct context *ctx,
			  const struct vpmu_reg_totals *reg)
{
	const struct vpmu_access *access = &reg->last_refused;
	u64 enable = ctx->arch->select.enable_bit;
	bool stopped = reg->kind == VPMU_REG_SELECT && enable &&
		       !(access->value & enable);

	return yes_if(!stopped && reg->last_write.time_ns <= access->time_ns &&
		      ctx->vcpu->totals.reset_ns < access->time_ns);
}

/* The counter's select, if KVM last refused it nothing but GuestOnly. */
const struct vpmu_reg_totals *dropped_guest_only(const struct context *ctx)
{
	const struct vpmu_reg_totals *reg =
		ctx->counter ? latest_write(ctx, VPMU_REG_SELECT) : NULL;
	u64 bit = ctx->arch->select.guest_only_bit;

	if (!bit || !refused_for_guest(reg) || is_mediated(ctx) ||
	    reg->last_refused.outcome != VPMU_OUTCOME_BITS_DROPPED)
		return NULL;
	return (reg->last_refused.value & ~reg->last_refused.kept) == bit ?
		       reg :
		       NULL;
}

/* Whether hardware would count, with the global control as a reset leaves it. */
bool waits_for_global_reset_value(const struct context *ctx)
{
	u32 reg = ctx->arch->regs.global_enable;

	return has_defect(ctx, DEFECT_GLOBAL_RESET) && !is_fixed_counter(ctx) &&
	       ctx->counter->state == VPMU_COUNTER_STATE_GLOBALLY_DISABLED &&
	       !(ctx->vm->info.flags & VPMU_VM_PREEXISTING) &&
	       !guest_writes(ctx, reg) && !vmm_writes(ctx, reg);
}

/* QEMU filters and takes over an MSR or two, but none of the PMU's. */
static bool may_divert_msrs(const struct vm *vm)
{
	return !vmm_is_qemu(&vm->process);
}

bool vmm_may_deny_msrs(const struct context *ctx)
{
	return ctx->vm->info.flags & VPMU_VM_MSR_FILTER &&
	       may_divert_msrs(ctx->vm);
}

bool vmm_may_take_msrs(const struct context *ctx)
{
	return ctx->vcpu->pmu.unseen & VPMU_UNSEEN_FORWARDED &&
	       may_divert_msrs(ctx->vm);
}

enum answer filter_allows(const struct context *ctx, u64 code)
{
	const struct vm *vm = ctx->vm;
	bool listed = false;

	if (vm->filter.action == VPMU_FILTER_NONE)
		return ANSWER_YES;
	/* Which bits of a select KVM compares with a filter is up to the vendor. */
	if (!arch_is_known(ctx->arch))
		return ANSWER_CANNOT_TELL;
	if (vm->filter.action != VPMU_FILTER_ALLOW &&
	    vm->filter.action != VPMU_FILTER_DENY)
		return ANSWER_CANNOT_TELL;

	for_each(entry, vm->filter_entries, vm->nr_filter_entries) {
		if ((code & entry->mask) < entry->first ||
		    (code & entry->mask) > entry->last)
			continue;
		listed = !entry->exclude;
		if (entry->exclude)
			break;
	}
	return yes_if(listed == (vm->filter.action == VPMU_FILTER_ALLOW));
}

/* KVM filters fixed counters by number, whatever their events. */
bool filter_allows_fixed(const struct context *ctx, unsigned int n)
{
	const struct vpmu_filter *filter = &ctx->vm->filter;
	bool listed = n < 32 && filter->fixed_counters & 1U << n;

	if (filter->action == VPMU_FILTER_ALLOW)
		return listed;
	return filter->action != VPMU_FILTER_DENY || !listed;
}

enum answer filter_allows_on(const struct context *ctx, u64 code, u8 counter)
{
	if (ctx->arch->regs.fixed_control &&
	    counter >= ctx->arch->first_fixed &&
	    ctx->vm->filter.action != VPMU_FILTER_UNREADABLE)
		return yes_if(filter_allows_fixed(
			ctx, counter - ctx->arch->first_fixed));
	return filter_allows(ctx, code);
}

enum answer counter_is_allowed(const struct context *ctx)
{
	return filter_allows_on(ctx, counter_code(ctx->cpu, ctx->counter),
				ctx->counter->id);
}

/* Whether the guest's CPUID withholds this architectural event. */
bool cpuid_hides(const struct context *ctx, u64 code)
{
	return ctx->arch->hides_event &&
	       ctx->arch->hides_event(&ctx->vcpu->pmu, code);
}

bool host_has_pmu(const struct model *model)
{
	return model->host.nr_pmus ||
	       model->status.flags & VPMU_STATUS_HOST_PMU;
}

bool host_offers_pmu(const struct context *ctx)
{
	const struct model *model = ctx->model;

	return host_has_pmu(model) && model->host.enable_pmu &&
	       !(model->status.flags & VPMU_STATUS_KVM_PMU_OFF) &&
	       !(model->host.hybrid && ctx->arch->no_vpmu_if_hybrid) &&
	       (model->host.has_kvm || model->module != MODULE_ABSENT ||
		model->host.enable_pmu == 1);
}

bool vcpu_has_loss(const struct vcpu *vcpu, u32 causes)
{
	for_each(loss, vcpu->losses, vcpu->nr_losses)
		if (loss_has_cause(loss, causes))
			return true;
	return false;
}
