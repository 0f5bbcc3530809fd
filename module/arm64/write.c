// SPDX-License-Identifier: GPL-2.0
/* What a write of the guest's means for its history. KVM has yet to handle it. */
#include "access.h"
#include "look.h"
#include "state/settle.h"

/* Time enough for an interrupt handler to get from PMOVSCLR to PMCR. */
#define HANDLER_NS (50 * NSEC_PER_USEC)

/*
 * With VHE, perf programs a guest's events to exclude EL0, which is also the
 * host's, and KVM has to undo that. It does so after most writes, but not after
 * one to a counter.
 */
static void follow_user_mode(struct vpmu_vcpu *v, struct kvm_vcpu *vcpu,
			     const struct vpmu_reg *reg)
{
	struct vpmu_account *account = &v->rec.account;
	u64 since = READ_ONCE(account->user_excluded_ns);

	if (likely(!since))
		return;
	vpmu_account_tick(account, vcpu->stat.exits);
	if (reg->kind == VPMU_REG_SELECT || reg->number == REG_PMCR ||
	    reg->number == REG_PMCNTENSET ||
	    (reg->number == REG_PMCNTENCLR && VPMU_RESTORES_ON_DISABLE))
		WRITE_ONCE(account->user_excluded_ns, 0);
	else if (since == VPMU_AFTER_HANDLER && reg->number == REG_PMOVSCLR)
		WRITE_ONCE(account->user_excluded_ns,
			   account->tick_ns + HANDLER_NS);
}

static bool excludes_user(struct perf_event *event)
{
	return event && !event->attr.exclude_user &&
	       READ_ONCE(event->oncpu) == smp_processor_id() &&
	       vpmu_hardware_excludes_user(event);
}

/* Adding an event has made perf program all of the thread's events afresh. */
void vpmu_arch_event_created(struct vpmu_vcpu *v, struct kvm_vcpu *vcpu,
			     unsigned int id, struct perf_event *event)
{
	struct vpmu_account *account = &v->rec.account;
	unsigned long others = account->enabled & ~BIT(id);
	bool excluded;

	if (v->arch.counter_written != vcpu->stat.exits || account->outside ||
	    !has_vhe() || event->attr.disabled || vpmu_resync_is_pending(vcpu))
		return;
	excluded = excludes_user(event);
	for_each_set_bit(id, &others, VPMU_MAX_COUNTERS)
		excluded |= excludes_user(vcpu->arch.pmu.pmc[id].perf_event);
	if (excluded)
		WRITE_ONCE(account->user_excluded_ns, account->tick_ns);
}

static bool is_enable_reg(const struct vpmu_reg *reg)
{
	return reg->number == REG_PMCNTENSET || reg->number == REG_PMCNTENCLR;
}

static unsigned long enables_after(struct kvm_vcpu *vcpu,
				   const struct vpmu_reg *reg, u64 kept)
{
	return is_enable_reg(reg) ? kept : vpmu_sys_reg(vcpu, PMCNTENSET_EL0);
}

static bool is_running_after(struct kvm_vcpu *vcpu, const struct vpmu_reg *reg,
			     u64 kept)
{
	return reg->number == REG_PMCR ? kept & ARMV8_PMU_PMCR_E :
					 vpmu_is_running(vcpu);
}

/*
 * Settles those of @ids that are in order, for a write that only switches them,
 * and returns the others. The look stays in registers.
 */
static unsigned long settle_steady(struct vpmu_vcpu *v, struct kvm_vcpu *vcpu,
				   unsigned long ids, unsigned long enables,
				   bool running)
{
	unsigned long others = 0;

	for (; ids; ids &= ids - 1) {
		unsigned int id = __ffs(ids);
		struct perf_event *event = vcpu->arch.pmu.pmc[id].perf_event;
		struct vpmu_shadow *shadow = vpmu_shadow(&v->rec.account, id);
		struct vpmu_look look = {};

		if (!event || !shadow->steady ||
		    vpmu_update_own_event(event) !=
			    (shadow->enables == VPMU_ENABLED)) {
			others |= BIT(id);
			continue;
		}
		look.count = local64_read(&event->count);
		vpmu_look_at_value(vcpu, id, &look);
		vpmu_look_at_setup(vcpu, id,
				   vpmu_sys_reg(vcpu, PMEVTYPER0_EL0 + id),
				   enables & BIT(id), running, &look);
		if (!vpmu_steady_settle(&v->rec.account, id, &look, 0,
					&vcpu->stat.exits))
			others |= BIT(id);
	}
	return others;
}

/* For the counters in @ids. Those in @written get a new value. */
static noinline void settle_each(struct vpmu_vcpu *v, struct kvm_vcpu *vcpu,
				 const struct vpmu_reg *reg, u64 kept,
				 unsigned long ids, unsigned long written,
				 unsigned int how)
{
	unsigned long enables = enables_after(vcpu, reg, kept);
	bool running = is_running_after(vcpu, reg, kept);
	struct vpmu_look look;
	unsigned int id;

	for (; ids; ids &= ids - 1) {
		id = __ffs(ids);
		vpmu_look_at_backing(vcpu, &v->rec.totals, id, &look);
		vpmu_look_at_setup(vcpu, id,
				   reg->kind == VPMU_REG_SELECT ?
					   kept :
					   vpmu_sys_reg(vcpu,
							PMEVTYPER0_EL0 + id),
				   enables & BIT(id), running, &look);
		if (written & BIT(id))
			look.value = reg->number == REG_PMCR ? 0 : kept;
		vpmu_settle_look(v, vcpu, id, &look,
				 written & BIT(id) ? how | VPMU_LOOK_WRITTEN |
							     VPMU_LOOK_PAUSING :
						     how);
	}
}

void vpmu_settle_write(struct vpmu_vcpu *v, struct kvm_vcpu *vcpu,
		       const struct vpmu_reg *reg, u64 value, u64 kept)
{
	unsigned long enables = enables_after(vcpu, reg, kept);
	struct vpmu_account *account = &v->rec.account;
	unsigned long ids = 0, written = 0;
	unsigned int how = 0;

	follow_user_mode(v, vcpu, reg);
	if (reg->kind == VPMU_REG_COUNTER) {
		v->arch.counter_written = vcpu->stat.exits;
		written = BIT(reg->counter);
	} else if (reg->kind == VPMU_REG_SELECT) {
		ids = BIT(reg->counter);
		how = VPMU_LOOK_PAUSING | VPMU_LOOK_SET(VPMU_PART_SELECT);
	} else if (is_enable_reg(reg)) {
		ids = value;
		how = VPMU_LOOK_SET(VPMU_PART_ENABLE);
	} else if (reg->number == REG_PMCR) {
		ids = enables | account->stopped;
		how = VPMU_LOOK_SET(VPMU_PART_GLOBAL);
		if (value & ARMV8_PMU_PMCR_P)
			written |= BIT(VPMU_CYCLES) - 1;
		if (value & ARMV8_PMU_PMCR_C)
			written |= BIT(VPMU_CYCLES);
	}

	ids = (ids | written) & (account->used | enables) & U32_MAX;
	if (!written && reg->kind != VPMU_REG_SELECT)
		ids = settle_steady(v, vcpu, ids, enables,
				    is_running_after(vcpu, reg, kept));
	if (ids)
		settle_each(v, vcpu, reg, kept, ids, written, how);
}
