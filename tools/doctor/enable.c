// SPDX-License-Identifier: GPL-2.0
/* Is the counter switched on everywhere, and by the guest that runs now? */
#include "doctor/advice.h"
#include "doctor/arrival.h"
#include "doctor/facts.h"
#include "doctor/findings.h"

/*
 * A guest that has written the global enable this often pauses its counters
 * routinely, as Linux does around every interrupt and context switch.
 */
#define ROUTINE_WRITES 16
#define LONG_PAUSE_NS NSEC_PER_SEC

static bool was_never_enabled(const struct context *ctx,
			      const struct vpmu_reg_totals *select)
{
	const struct vpmu_counter_totals *history = counter_history(ctx);
	u64 starts = guest_writes(ctx, ctx->arch->regs.enable_set);

	if (ctx->vm->info.flags & VPMU_VM_PREEXISTING || counter_has_run(ctx))
		return false;
	if (ctx->arch->regs.enable_set)
		return !starts || (starts == 1 && !guest_set_enable_bit(ctx));
	if (!select_code(ctx->cpu, ctx->counter->select))
		return false;
	return sum_outcomes(select->writes) == 1 ||
	       (has_hook(ctx, VPMU_HOOK_EVENT_CREATE) && !is_mediated(ctx) &&
		ctx->vm->filter.action == VPMU_FILTER_NONE &&
		!refused_for_guest(select) && !history->events_created &&
		!history->create_failures &&
		sum_outcomes(select->writes) < ROUTINE_WRITES);
}

void check_counter_disabled(struct context *ctx)
{
	const struct vpmu_reg_totals *select =
		latest_write(ctx, VPMU_REG_SELECT);
	struct symptom symptom = { .holds = ANSWER_YES };
	struct finding *finding;

	if (ctx->counter->state != VPMU_COUNTER_STATE_DISABLED || !select ||
	    !was_never_enabled(ctx, select) || use_without_setup(ctx).time_ns ||
	    (restore_disabled(ctx) && undone_restore_stands(ctx)))
		return;
	/* Until it reads the counter, the guest may only be getting ready. */
	symptom.harmless = !guest_has_read(ctx);
	symptom.last_ns = select->last_write.time_ns;
	finding = report(ctx, symptom, symptom.harmless ? "" : " and read");
	show_access(ctx, finding, select->reg, &select->last_write);
	if (ctx->arch->regs.enable_set)
		add_fix(finding, 0, "in the guest, set bit %u of %s",
			ctx->counter->id,
			reg_name(ctx->arch, ctx->arch->regs.enable_set).s);
	else
		add_fix(finding, 0, "in the guest, set %s of %s",
			ctx->arch->wording.enable_bit,
			reg_name(ctx->arch, select->reg).s);
}

static void report_other_mode(struct context *ctx)
{
	struct symptom symptom = {
		.cause = "other-mode",
		.harmless = true,
		.holds = ANSWER_YES,
	};

	show_request(
		ctx,
		report_as(
			ctx, symptom,
			"rests for now, as its GuestOnly or HostOnly bit asks"));
}

/*
 * A guest that writes the global enable after it has switched a counter on, or
 * runs other counters by it, means to leave this one out. Linux does that to a
 * guest-only event, until it enters a guest of its own.
 */
static bool is_left_out_on_purpose(const struct context *ctx)
{
	const struct arch_regs *regs = &ctx->arch->regs;
	const struct vpmu_reg_totals *global =
		vcpu_reg(ctx->vcpu, regs->global_enable);
	const struct vpmu_reg_totals *set =
		vcpu_reg(ctx->vcpu, regs->enable_set);
	const struct vpmu_reg_totals *select = select_totals(ctx);

	if (guest_writes(ctx, regs->global_enable) >= ROUTINE_WRITES)
		return true;
	if (ctx->vcpu->pmu.unseen & VPMU_UNSEEN_GLOBAL && select &&
	    sum_outcomes(select->writes) >= ROUTINE_WRITES)
		return true;
	/* To read it is to expect a count. Linux reads all, but with RDPMC. */
	if (guest_reads(ctx))
		return false;
	for_each_counter(other, ctx->vcpu)
		if (counter_is_enabled(other))
			return true;
	return global &&
	       global->last_write.time_ns >
		       (set ? &set->last_write : select_write(ctx))->time_ns;
}

void check_globally_disabled(struct context *ctx)
{
	const struct vcpu *vcpu = ctx->vcpu;
	const struct arch *arch = ctx->arch;
	u32 reg = arch->regs.global_enable;
	u64 writes = guest_writes(ctx, reg);
	u64 value = control_value(arch, &vcpu->pmu, reg);
	struct symptom symptom = {
		.cause = "paused",
		.harmless = true,
		.holds = ANSWER_YES,
		.last_ns = guest_wrote_counter_ns(ctx),
		.reg = reg,
	};
	bool unseen = vcpu->pmu.unseen & VPMU_UNSEEN_GLOBAL ||
		      ctx->vm->info.flags & VPMU_VM_PREEXISTING;
	struct finding *finding;

	if (ctx->counter->flags & VPMU_COUNTER_OTHER_MODE) {
		report_other_mode(ctx);
		return;
	}
	if (ctx->counter->state != VPMU_COUNTER_STATE_GLOBALLY_DISABLED ||
	    may_be_left_from_reset(ctx))
		return;
	/* The VMM, not the guest, has left it so. */
	if (vmm_lost_state(ctx) || vcpu_has_loss(vcpu, CAUSE(VMM_STOPPED)))
		return;
	if (!counter_has_run(ctx) && !is_left_out_on_purpose(ctx)) {
		symptom.cause = "never-started";
		symptom.harmless = false;
	} else if (last_guest_write_ns(vcpu) + LONG_PAUSE_NS >
		   vcpu->pmu.time_ns) {
		return;
	}

	if (symptom.harmless)
		finding = report_as(ctx, symptom, "is paused: %s",
				    arch->wording.globally_disabled);
	else
		finding = report(ctx, symptom, arch->wording.globally_disabled);
	show_request(ctx, finding);
	add_evidence(finding, "KVM", "has %s = 0x%llx%s",
		     reg_name(ctx->arch, reg).s, value,
		     writes || unseen ? "" : ", which the guest never wrote");
	add_fix(finding, 0, "in the guest, set bit %u of %s",
		arch->one_global_enable ? 0 : ctx->counter->id,
		reg_name(ctx->arch, reg).s);
}

void check_no_ring_selected(struct context *ctx)
{
	const struct vpmu_counter *counter = ctx->counter;
	struct symptom symptom = {
		.holds = ANSWER_YES,
		.last_ns = select_write(ctx)->time_ns,
	};
	struct finding *finding;

	if (!counter_is_running(ctx) ||
	    counter->flags & (VPMU_COUNTER_USER | VPMU_COUNTER_KERNEL) ||
	    may_be_left_from_reset(ctx) ||
	    selects_code(ctx, counter, ctx->arch->events.merge_code))
		return;
	finding = report(ctx, symptom, NULL);
	show_request(ctx, finding);
	add_fix(finding, 0, "in the guest, %s (perf: :u, :k or neither)",
		ctx->arch->wording.select_ring);
}

/*
 * An INIT leaves the PMU's registers as they are, so at a system reset the VMM
 * has to clear them, and some do not.
 */
void check_armed_after_reset(struct context *ctx)
{
	const struct vpmu_counter *counter = ctx->counter;
	u64 reset_ns = ctx->vcpu->totals.reset_ns;
	struct symptom symptom = {
		.harmless = !(counter->flags & VPMU_COUNTER_INTERRUPT),
		.holds = ANSWER_YES,
		.last_ns = reset_ns,
	};
	struct finding *finding;

	if (!reset_ns || !counter_is_running(ctx) ||
	    guest_wrote_counter_ns(ctx) > reset_ns ||
	    counter_history(ctx)->overwritten_ns > reset_ns)
		return;
	finding = report(ctx, symptom, NULL);
	show_request(ctx, finding);
	add_evidence(finding, "VMM",
		     "did not clear it, so the new guest kernel %s",
		     symptom.harmless ?
			     "may take the PMU to be in use by firmware" :
			     "may get NMIs for an unknown reason");
	add_fix(finding, 0, "stop all counters in the guest before it reboots");
	add_fix(finding, PRICE_VM_RESTART,
		"restart the VM, with a VMM that clears the PMU's registers at reset");
}
