// SPDX-License-Identifier: GPL-2.0
#include "doctor/arrival.h"
#include "doctor/facts.h"

/* A guest that sets a counter up writes its value well within this time. */
#define SETUP_NS (10 * NSEC_PER_MSEC)

static struct vpmu_access access_of(const struct vpmu_record *record)
{
	return (struct vpmu_access){ record->time_ns, record->value,
				     record->kept,    record->type,
				     record->origin,  record->outcome };
}

static bool is_vmm_write(const struct vpmu_record *record, u32 reg)
{
	return record->type == VPMU_RECORD_WRITE &&
	       record->origin == VPMU_ORIGIN_VMM && record->reg == reg;
}

struct vpmu_access refused_restore(const struct context *ctx,
				   const struct vpmu_reg_totals *reg)
{
	struct vpmu_access found = {};

	if (reg->last_refused.origin == VPMU_ORIGIN_VMM)
		return reg->last_refused;
	if (!reg->vmm_writes[VPMU_OUTCOME_FAULTED])
		return found;
	/* The guest's own refusal has taken its place in the totals. */
	for_each(record, ctx->vcpu->log, ctx->vcpu->nr_records)
		if (is_vmm_write(record, reg->reg) &&
		    record->outcome == VPMU_OUTCOME_FAULTED)
			found = access_of(record);
	return found;
}

/* VMMs clear what may not exist, and offer features that KVM may decline. */
bool refusal_loses_state(const struct context *ctx,
			 const struct vpmu_reg_totals *reg,
			 const struct vpmu_access *access)
{
	const struct arch *arch = ctx->arch;
	u32 enables = arch->regs.enable_set ?: arch->regs.global_enable;

	if (!access->value || access->type != VPMU_RECORD_WRITE ||
	    reg->reg == arch->regs.capabilities)
		return false;
	if (access->outcome != VPMU_OUTCOME_BITS_DROPPED)
		return true;
	if (reg->reg == enables)
		return (u32)access->value != ~0U;
	return reg->kind == VPMU_REG_SELECT &&
	       access->value & arch->select.enable_bit &&
	       arch->drop_changes_count(&ctx->vcpu->pmu, reg,
					access->value & ~access->kept);
}

bool vmm_lost_state(const struct context *ctx)
{
	for_each_reg(reg, ctx->vcpu) {
		struct vpmu_access access = refused_restore(ctx, reg);

		if (refusal_loses_state(ctx, reg, &access) &&
		    access.time_ns > ctx->vcpu->totals.reset_ns)
			return true;
	}
	return false;
}

/* Nobody asks a new counter for an interrupt without giving it a value first. */
static bool presumes_value(const struct context *ctx, u64 select)
{
	return select & ctx->arch->select.interrupt_bit &&
	       select_code(ctx->cpu, select);
}

static struct vpmu_access first_write_presuming(const struct context *ctx)
{
	for_each_reg(reg, ctx->vcpu)
		if (reg->counter == ctx->counter->id && reg->unset_ns)
			return (struct vpmu_access){
				.time_ns = reg->unset_ns,
				.value = reg->unset_select,
				.kept = reg->unset_select,
				.type = VPMU_RECORD_WRITE,
				.origin = VPMU_ORIGIN_GUEST,
			};
	return (struct vpmu_access){};
}

struct vpmu_access use_without_setup(const struct context *ctx)
{
	const struct vpmu_reg_totals *select =
		latest_write(ctx, VPMU_REG_SELECT);
	const struct vpmu_access *write = select_write(ctx);
	bool restored = ctx->vm->process.restored;
	u64 enable = ctx->arch->select.enable_bit;

	if (!select || !enable || ctx->vm->info.flags & VPMU_VM_PREEXISTING)
		return (struct vpmu_access){};
	/* A mediated guest writes the value unseen, but stops only what it ran. */
	if (!value_write(ctx)->time_ns && !(write->value & enable) &&
	    !counter_has_run(ctx) && presumes_value(ctx, write->value) &&
	    (restored || write->time_ns + SETUP_NS < ctx->vcpu->pmu.time_ns))
		return *write;
	if (restored && !is_mediated(ctx))
		return first_write_presuming(ctx);
	return (struct vpmu_access){};
}

bool undone_restore_stands(const struct context *ctx)
{
	return ctx->vcpu->totals.reset_ns < ctx->vcpu->totals.undone_ns;
}

bool restore_disabled(const struct context *ctx)
{
	u8 id = ctx->counter->id;

	return id < 64 && ctx->vcpu->totals.undone_counters & BIT_ULL(id);
}
