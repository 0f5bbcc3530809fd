/* SPDX-License-Identifier: GPL-2.0 */
/* Questions about the host, the vCPU and its counter that several checks ask. */
#ifndef VPMU_DOCTOR_FACTS_H
#define VPMU_DOCTOR_FACTS_H

#include "arch/defects.h"
#include "doctor/context.h"

static inline bool has_hook(const struct context *ctx, enum vpmu_hook hook)
{
	return ctx->model->status.hooks & 1U << hook;
}

static inline bool is_mediated(const struct context *ctx)
{
	return ctx->vcpu->pmu.flags & VPMU_PMU_MEDIATED;
}

/* Whether no snapshot says if the vCPU has a PMU. */
static inline bool pmu_is_unknown(const struct vcpu *vcpu)
{
	return !(vcpu->pmu.flags & VPMU_PMU_PRESENT) &&
	       (!vcpu->pmu.time_ns || vcpu->pmu.flags & VPMU_PMU_INEXACT);
}

static inline bool event_was_on(const struct vpmu_event_history *event,
				u8 counter)
{
	return counter < 64 && event->counters & BIT_ULL(counter);
}

static inline struct host_kernel kernel_of(const struct context *ctx)
{
	return (struct host_kernel){ ctx->model->host.kernel,
				     ctx->model->status.flags };
}

static inline bool has_defect(const struct context *ctx,
			      enum defect_index index)
{
	return defect_is_in(&defects[index], ctx->arch, kernel_of(ctx));
}

bool host_has_pmu(const struct model *model);
bool vcpu_has_loss(const struct vcpu *vcpu, u32 causes);
bool host_offers_pmu(const struct context *ctx);

const struct vpmu_reg_totals *latest_write(const struct context *ctx,
					   enum vpmu_reg_kind kind);
const struct vpmu_reg_totals *select_totals(const struct context *ctx);
const struct vpmu_access *select_write(const struct context *ctx);
const struct vpmu_access *value_write(const struct context *ctx);
u64 guest_writes(const struct context *ctx, u32 reg);
u64 guest_reads(const struct context *ctx);
bool guest_has_read(const struct context *ctx);
u64 last_guest_write_ns(const struct vcpu *vcpu);
u64 guest_wrote_counter_ns(const struct context *ctx);
const struct vpmu_counter_totals *counter_history(const struct context *ctx);
bool counter_has_run(const struct context *ctx);
bool guest_set_enable_bit(const struct context *ctx);
bool guest_uses_counter(const struct context *ctx);
bool may_be_left_from_reset(const struct context *ctx);
bool selects_code(const struct context *ctx, const struct vpmu_counter *counter,
		  u64 code);
bool counter_is_running(const struct context *ctx);
bool refused_for_guest(const struct vpmu_reg_totals *reg);
enum answer refusal_holds(const struct context *ctx,
			  const struct vpmu_reg_totals *reg);
const struct vpmu_reg_totals *dropped_guest_only(const struct context *ctx);
bool waits_for_global_reset_value(const struct context *ctx);
bool vmm_may_deny_msrs(const struct context *ctx);
bool vmm_may_take_msrs(const struct context *ctx);
enum answer filter_allows(const struct context *ctx, u64 code);
bool filter_allows_fixed(const struct context *ctx, unsigned int n);
enum answer filter_allows_on(const struct context *ctx, u64 code, u8 counter);
enum answer counter_is_allowed(const struct context *ctx);
bool cpuid_hides(const struct context *ctx, u64 code);

#endif
