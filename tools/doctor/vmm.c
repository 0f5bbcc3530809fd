// SPDX-License-Identifier: GPL-2.0
/* What the VMM does to a guest's counters. */
#include <string.h>

#include "doctor/advice.h"
#include "doctor/arrival.h"
#include "doctor/facts.h"
#include "doctor/findings.h"
#include "doctor/losses.h"
#include "events/identify.h"

static void offer_faithful_restore(const struct context *ctx,
				   struct finding *finding)
{
	offer_reprogram(finding);
	add_fix(finding, 0,
		"find the VMM's writes with 'vpmu trace %s --origin vmm'; a migration or a restored snapshot must bring back every PMU register",
		vm_argument(ctx).s);
}

static void check_counter_overwritten(struct context *ctx)
{
	const struct vpmu_counter_totals *history = counter_history(ctx);
	const struct vpmu_counter *counter = ctx->counter;
	bool holds = guest_wrote_counter_ns(ctx) < history->overwritten_ns;
	bool reset = holds && ctx->arch->looks_reset(&ctx->vcpu->pmu, counter);
	struct symptom symptom = {
		.cause = reset ? "reset" : NULL,
		.harmless = !holds || reset,
		.holds = yes_if(holds && !reset),
		.last_ns = history->overwritten_ns,
	};
	struct finding *finding;

	if (!history->overwrites || (ctx->vcpu->has_history && !reset))
		return;
	if (reset)
		finding = report_as(
			ctx, symptom,
			"was cleared by the VMM while it ran, as at a reset");
	else if (holds)
		finding = report(ctx, symptom, NULL);
	else
		finding = report_as(
			ctx, symptom,
			"was changed or reset by the VMM; the guest has set it up again");
	add_evidence(finding, "before", "select 0x%llx, value %s",
		     history->overwritten_select,
		     text_count(history->overwritten_value).s);
	if (holds)
		add_evidence(finding, "now", "select 0x%llx, value %s",
			     counter->select, text_count(counter->value).s);
	if (!symptom.harmless)
		offer_faithful_restore(ctx, finding);
}

static void add_name(struct long_text *names, const char *name)
{
	if (strcmp(names->s, name) != 0)
		LONG_TEXT_ADD(*names, ", ", "%s", name);
}

static bool guest_wrote_since_restore(const struct context *ctx, u32 number)
{
	const struct vpmu_reg_totals *reg = vcpu_reg(ctx->vcpu, number);

	return reg && reg->last_write.time_ns > ctx->vcpu->totals.undone_ns;
}

static void check_undone_restore(struct context *ctx)
{
	const struct arch_regs *regs = &ctx->arch->regs;
	const struct vpmu_totals *totals = &ctx->vcpu->totals;
	struct symptom symptom = {
		.cause = "restore-undone",
		.holds = yes_if(
			undone_restore_stands(ctx) &&
			!guest_wrote_since_restore(ctx, regs->enable_set) &&
			!guest_wrote_since_restore(ctx, regs->enable_clear)),
		.last_ns = totals->undone_ns,
		.reg = regs->enable_clear,
	};
	struct long_text names = {};
	struct finding *finding;
	struct context one = *ctx;

	if (!totals->undone_counters || !ctx->vcpu->pmu.exits)
		return;
	finding = report_as(
		ctx, symptom,
		"counting stopped at a restore: the VMM switched off counters that it had just restored");
	for_each_counter(counter, ctx->vcpu) {
		one.counter = counter;
		if (restore_disabled(&one) &&
		    select_write(&one)->time_ns < totals->undone_ns)
			add_name(&names, event_argument(&one).s);
	}
	if (names.s[0])
		add_evidence(finding, "event", "%s", names.s);
	add_evidence(finding, "VMM",
		     "wrote the enabled counters to %s, then to %s",
		     reg_name(ctx->arch, regs->enable_set).s,
		     reg_name(ctx->arch, regs->enable_clear).s);
	if (has_defect(ctx, DEFECT_CLEARING_ALIAS))
		explain_defect(ctx, finding, &defects[DEFECT_CLEARING_ALIAS]);
	else
		offer_faithful_restore(ctx, finding);
}

void check_vmm_overwrote(struct context *ctx)
{
	struct finding *finding;

	if (ctx->scope == SCOPE_COUNTER) {
		check_counter_overwritten(ctx);
		return;
	}
	if (ctx->scope == SCOPE_VCPU) {
		check_undone_restore(ctx);
		return;
	}
	finding = report_losses(ctx, CAUSE(VMM_STOPPED) | CAUSE(VMM_ALTERED),
				"the VMM changed a counter that was in use");
	offer_faithful_restore(ctx, finding);
}

/* How many general counters the VMM took the vCPU to have, or 0. */
static unsigned int counters_presumed(const struct context *ctx,
				      const struct vpmu_reg_totals *reg,
				      u64 value)
{
	const struct arch *arch = ctx->arch;
	u64 general = value & (BIT_ULL(arch->first_fixed) - 1);

	if (reg->counter < arch->first_fixed)
		return reg->counter + 1;
	if (reg->reg != (arch->regs.enable_set ?: arch->regs.global_enable) ||
	    !general)
		return 0;
	return 64 - __builtin_clzll(general);
}

static void show_refused_restore(const struct context *ctx,
				 struct finding *finding,
				 const struct vpmu_reg_totals *reg,
				 const struct vpmu_access *access)
{
	add_evidence(finding, "VMM wrote", "%s = 0x%llx, and %s",
		     reg_name(ctx->arch, reg->reg).s, access->value,
		     access->outcome == VPMU_OUTCOME_FAULTED ?
			     "got an error" :
		     access->outcome == VPMU_OUTCOME_BITS_DROPPED ?
			     "KVM dropped bits of it" :
			     "KVM discarded it");
}

/* One restore is one cause, however many of its writes failed. */
void check_vmm_write_refused(struct context *ctx)
{
	struct symptom symptom = { .harmless = true };
	unsigned int has = ctx->vcpu->pmu.nr_general, presumed = 0;
	const struct vpmu_reg_totals *worst = NULL;
	struct vpmu_access shown = {};
	struct finding *finding;
	size_t count = 0;

	for_each_reg(reg, ctx->vcpu) {
		struct vpmu_access access = refused_restore(ctx, reg);
		bool harms = refusal_loses_state(ctx, reg, &access);
		unsigned int needs = counters_presumed(ctx, reg, access.value);

		if (!access.time_ns)
			continue;
		count++;
		if (!worst ||
		    (harms && (symptom.harmless || needs > presumed))) {
			worst = reg;
			shown = access;
			presumed = harms ? needs : 0;
			symptom.harmless = !harms;
		}
	}
	if (!worst)
		return;

	symptom.cause = presumed > has ? "fewer-counters" : NULL;
	symptom.holds = yes_if(shown.time_ns > ctx->vcpu->totals.reset_ns &&
			       !symptom.harmless);
	symptom.last_ns = shown.time_ns;
	symptom.reg = worst->reg;
	if (symptom.cause)
		finding = report_as(
			ctx, symptom,
			"KVM refused the VMM's %s: it needs %u general counters, and this vCPU has %u",
			reg_name(ctx->arch, worst->reg).s, presumed, has);
	else
		finding =
			report(ctx, symptom, reg_name(ctx->arch, worst->reg).s);
	show_refused_restore(ctx, finding, worst, &shown);
	if (count > 1)
		add_evidence(
			finding, "VMM wrote",
			"%zu more registers in vain, which 'vpmu trace %s --origin vmm' lists",
			count - 1, vm_argument(ctx).s);
	if (symptom.harmless)
		return;
	add_evidence(
		finding, "migration", "%s",
		symptom.cause ?
			"the VM came from a host with more counters, and the guest still believes in them" :
			"if the VM came from another host, that one's PMU had something that this one lacks");
	offer_matching_host(finding);
}

static void offer_carrying_vmm(struct finding *finding)
{
	add_fix(finding, 0,
		"discard that measurement, and start it again in the guest");
	add_fix(finding, PRICE_VM_RESTART,
		"use a VMM that migrates the PMU's registers, or stop measuring before a migration");
}

static bool vmm_wrote_selects(const struct vcpu *vcpu)
{
	for_each_reg(reg, vcpu)
		if (reg->kind == VPMU_REG_SELECT &&
		    sum_outcomes(reg->vmm_writes))
			return true;
	return false;
}

/* A guest that boots here reads no counter that it has not written. */
static bool reads_unset_counter(struct context ctx)
{
	for_each_counter(counter, ctx.vcpu) {
		ctx.counter = counter;
		if (guest_has_read(&ctx) && !guest_uses_counter(&ctx))
			return true;
	}
	return false;
}

/* Whether the guest was counting is not known until it touches the counter. */
static void check_nothing_restored(struct context *ctx)
{
	struct symptom symptom = {
		.cause = "not-restored",
		.harmless = true,
		.holds = ANSWER_CANNOT_TELL,
		.last_ns = ctx->vcpu->info.watched_ns,
	};

	if (!ctx->vm->process.restored || !ctx->vcpu->pmu.exits ||
	    ctx->vcpu->totals.resets || !has_hook(ctx, VPMU_HOOK_VMM_WRITE) ||
	    ctx->vm->info.flags & VPMU_VM_PREEXISTING ||
	    vmm_wrote_selects(ctx->vcpu))
		return;
	if (reads_unset_counter(*ctx)) {
		symptom = (struct symptom){ "used", .holds = ANSWER_YES };
		offer_carrying_vmm(report(ctx, symptom, "a count"));
		return;
	}
	offer_carrying_vmm(report_as(
		ctx, symptom,
		"the VMM restored no counter, so any that ran when the VM was migrated or saved is lost"));
}

void check_state_missing(struct context *ctx)
{
	struct symptom symptom = { .cause = "used", .holds = ANSWER_NO };
	struct long_text names = {};
	struct vpmu_access shown = {};
	struct context one = *ctx;
	struct finding *finding;
	char name[EVENT_TEXT_MAX];

	for_each_counter(counter, ctx->vcpu) {
		struct vpmu_access use;

		one.counter = counter;
		use = use_without_setup(&one);
		if (!use.time_ns)
			continue;
		shown = use;
		symptom.last_ns = use.time_ns;
		symptom.reg = latest_write(&one, VPMU_REG_SELECT)->reg;
		add_name(&names, event_name(ctx->cpu, use.value, 0, name));
	}
	if (!shown.time_ns) {
		check_nothing_restored(ctx);
		return;
	}
	finding = report(ctx, symptom, names.s);
	show_access(ctx, finding, symptom.reg, &shown);
	add_evidence(
		finding, "VMM",
		"did not carry the PMU's registers over a migration or a restore; perf then prints a count near 2^47, or gets no samples");
	offer_carrying_vmm(finding);
}
