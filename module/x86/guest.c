// SPDX-License-Identifier: GPL-2.0
/* The guest's RDMSR and WRMSR: the module's one hot path. */
#include "look.h"
#include "outcome.h"
#include "record/record.h"
#include "state/settle.h"
#include "watch.h"

/* The parts of which counters a write sets, whatever the VMM has done to them. */
static void note_setting(struct vpmu_vcpu *v, struct kvm_vcpu *vcpu,
			 const struct vpmu_reg *reg)
{
	unsigned int parts = VPMU_PART_ENABLE | VPMU_PART_SELECT;
	unsigned long ids = v->rec.account.stopped & vpmu_arch_counters(vcpu);

	if (reg->kind == VPMU_REG_SELECT)
		ids &= BIT(reg->counter);
	else if (reg->number == MSR_CORE_PERF_FIXED_CTR_CTRL)
		ids &= U64_MAX << VPMU_FIRST_FIXED;
	else if (reg->number == MSR_CORE_PERF_GLOBAL_CTRL ||
		 reg->number == AMD_GLOBAL_CTL)
		parts = VPMU_PART_GLOBAL;
	else
		return;
	vpmu_settle(v, vcpu, ids, VPMU_LOOK_SET(parts));
}

/* The reprogram hook tells the history of everything else that a write does. */
static __always_inline void tell_history(struct vpmu_vcpu *v,
					 struct kvm_vcpu *vcpu,
					 const struct vpmu_reg *reg, bool write)
{
	struct vpmu_look look;

	if (reg->kind != VPMU_REG_COUNTER) {
		if (write && unlikely(v->rec.account.stopped))
			note_setting(v, vcpu, reg);
	} else if (!(v->rec.account.used & BIT(reg->counter))) {
		return;
	} else if (write) {
		vpmu_arch_look(vcpu, &v->rec.totals, reg->counter, &look);
		vpmu_settle_look(v, vcpu, reg->counter, &look,
				 VPMU_LOOK_WRITTEN);
	} else {
		vpmu_guest_has_read(v, vcpu, reg->counter);
	}
}

static __always_inline struct vpmu_record new_record(struct kvm_vcpu *vcpu,
						     bool write, u64 value,
						     struct vpmu_result result)
{
	return (struct vpmu_record){
		.type = write ? VPMU_RECORD_WRITE : VPMU_RECORD_READ,
		.origin = vcpu->arch.hflags & HF_GUEST_MASK ?
				  VPMU_ORIGIN_NESTED :
				  VPMU_ORIGIN_GUEST,
		.outcome = result.outcome,
		.kept = result.kept,
		.value = value,
	};
}

static __always_inline void end_idleness(struct vpmu_vcpu *v,
					 const struct vpmu_reg *reg)
{
	if (reg->kind == VPMU_REG_SELECT)
		v->arch.idle &= ~BIT(reg->counter);
	else if (reg->number == MSR_CORE_PERF_FIXED_CTR_CTRL)
		v->arch.idle &= BIT(VPMU_FIRST_FIXED) - 1;
}

/* A guest that came here without its PMU's state goes on as if it were there. */
static void check_first_write(struct vpmu_vcpu *v, struct kvm_vcpu *vcpu,
			      const struct vpmu_reg *reg,
			      const struct vpmu_record *record)
{
	struct vpmu_vcpu_totals *totals = &v->rec.totals;

	if (reg->counter == VPMU_COUNTER_ID_NONE ||
	    __test_and_set_bit(reg->counter, &v->arch.set_up))
		return;
	if (reg->kind != VPMU_REG_SELECT || totals->resets ||
	    reg->counter >= VPMU_MAX_UNSET ||
	    !(record->kept & ARCH_PERFMON_EVENTSEL_INT) ||
	    !(record->kept & vcpu->arch.pmu.raw_event_mask))
		return;
	raw_write_seqcount_begin(&totals->seq);
	totals->unset[reg->counter] = (struct vpmu_unset){
		.time_ns = record->time_ns,
		.select = record->value,
		.reg = reg->number,
	};
	raw_write_seqcount_end(&totals->seq);
}

static noinline void record_any(struct vpmu_vcpu *v, struct kvm_vcpu *vcpu,
				const struct vpmu_reg *reg, bool write,
				u64 value, bool faulted)
{
	struct vpmu_msr_access access = { v, vcpu, reg };
	struct vpmu_result result = { VPMU_OUTCOME_FAULTED };
	struct vpmu_record record;

	/* CPUID cannot change once the guest has run. */
	if (unlikely(!v->arch.features))
		v->arch.features = vpmu_guest_cpu(vcpu).features;
	access.features = v->arch.features;

	if (write && faulted)
		result = vpmu_fault_result(&access);
	else if (write)
		result = vpmu_write_result(&access, value);
	else if (!faulted)
		result.outcome = vpmu_read_outcome(&access, value);

	/* The events that use an extra register become other events. */
	if (write && reg->kind == VPMU_REG_EXTRA)
		vpmu_settle_unsteady(v, vcpu);
	record = new_record(vcpu, write, value, result);
	vpmu_record_access(&v->rec, reg, &record);
	if (write) {
		check_first_write(v, vcpu, reg, &record);
		end_idleness(v, reg);
	}
	if (write && !faulted && vpmu_has_plain_writes(&access))
		v->arch.plain_writes |= BIT_ULL(reg->slot);
	if (!write && vpmu_read_outcome(&access, 0) == VPMU_OUTCOME_ACCEPTED)
		v->arch.plain_reads |= BIT_ULL(reg->slot);
	if (!faulted && result.outcome != VPMU_OUTCOME_DISCARDED)
		tell_history(v, vcpu, reg, write);
}

/* Newer kernels leave tracepoint probes preemptible. */
static noinline void on_any(const struct vpmu_reg *reg, bool write, u64 value,
			    bool faulted)
{
	struct kvm_vcpu *vcpu;
	struct vpmu_vcpu *v;

	preempt_disable();
	vcpu = vpmu_loaded_vcpu();
	v = vpmu_watch(vcpu);
	if (v)
		record_any(v, vcpu, reg, write, value, faulted);
	preempt_enable();
}

/*
 * The rest are short cuts for registers that record_any() has found plain. No
 * address of a local leaves them, so their records are built in registers.
 */
static __always_inline bool is_plain_write(struct vpmu_vcpu *v,
					   const struct vpmu_reg *reg)
{
	return v && (v->arch.plain_writes & BIT_ULL(reg->slot)) &&
	       !v->rec.account.stopped && !trace_vpmu_access_enabled();
}

static __always_inline void log_write(struct vpmu_vcpu *v,
				      struct kvm_vcpu *vcpu,
				      const struct vpmu_reg *reg, u64 value,
				      u64 kept)
{
	struct vpmu_result result = { VPMU_OUTCOME_ACCEPTED, kept };
	struct vpmu_record record = new_record(vcpu, true, value, result);

	vpmu_log_access(&v->rec, reg, &record);
	vpmu_account_logged(&v->rec.account, vcpu->stat.exits, record.time_ns);
}

static noinline void on_control_write(const struct vpmu_reg *reg, u64 value)
{
	struct kvm_vcpu *vcpu;
	struct vpmu_vcpu *v;
	bool plain;

	preempt_disable();
	vcpu = vpmu_loaded_vcpu();
	v = vpmu_vcpu_of(vcpu);
	plain = is_plain_write(v, reg) && !(value & vpmu_dropped_by(vcpu, reg));
	if (likely(plain)) {
		end_idleness(v, reg);
		log_write(v, vcpu, reg, value,
			  vpmu_clears_status(reg) ? 0 : value);
	}
	preempt_enable();
	if (unlikely(!plain))
		on_any(reg, true, value, false);
}

/* perf writes a counter only while it stands still. Returns false for any other. */
static __always_inline bool settle_standing(struct vpmu_vcpu *v,
					    struct kvm_vcpu *vcpu,
					    unsigned int id, u64 kept)
{
	struct vpmu_shadow *shadow = vpmu_shadow(&v->rec.account, id);
	struct kvm_pmu *pmu = &vcpu->arch.pmu;
	const struct vpmu_look look = {
		.enables = shadow->enables,
		.value = kept,
		.mask = vpmu_counter_mask(pmu, id),
	};

	return shadow->steady && look.enables != VPMU_ENABLED &&
	       !has_running_event(vpmu_pmc(pmu, id)) &&
	       !vpmu_reprogram_is_pending(vcpu) &&
	       vpmu_steady_stood(&v->rec.account, shadow, id, &look,
				 VPMU_LOOK_WRITTEN, &vcpu->stat.exits);
}

static noinline void on_counter_write(const struct vpmu_reg *reg, u64 value)
{
	struct kvm_vcpu *vcpu;
	struct vpmu_vcpu *v;
	bool plain;

	preempt_disable();
	vcpu = vpmu_loaded_vcpu();
	v = vpmu_vcpu_of(vcpu);
	plain = is_plain_write(v, reg);
	if (likely(plain)) {
		u64 kept = vpmu_kept_by_counter(vcpu, reg, value);

		plain = settle_standing(v, vcpu, reg->counter, kept);
		if (likely(plain))
			log_write(v, vcpu, reg, value, kept);
	}
	preempt_enable();
	if (unlikely(!plain))
		on_any(reg, true, value, false);
}

static noinline void on_read(const struct vpmu_reg *reg, u64 value)
{
	const struct vpmu_record record = { .type = VPMU_RECORD_READ,
					    .outcome = VPMU_OUTCOME_ACCEPTED };
	struct kvm_vcpu *vcpu;
	struct vpmu_vcpu *v;
	bool plain;

	preempt_disable();
	vcpu = vpmu_loaded_vcpu();
	v = vpmu_vcpu_of(vcpu);
	plain = v && (v->arch.plain_reads & BIT_ULL(reg->slot));
	if (likely(plain)) {
		vpmu_totals_add_access(&v->rec.totals, reg->slot, &record);
		tell_history(v, vcpu, reg, false);
	}
	preempt_enable();
	if (unlikely(!plain))
		on_any(reg, false, value, false);
}

static void on_msr(void *data, unsigned int write, u32 msr, u64 value,
		   bool faulted)
{
	const struct vpmu_reg *reg = vpmu_reg_find(msr);

	if (!reg) {
		if (unlikely(faulted || (!write && !value)))
			vpmu_note_other_msr(msr, write, faulted);
	} else if (unlikely(faulted)) {
		on_any(reg, write, value, true);
	} else if (!write) {
		on_read(reg, value);
	} else if (reg->kind == VPMU_REG_COUNTER) {
		on_counter_write(reg, value);
	} else {
		on_control_write(reg, value);
	}
}

VPMU_DEFINE_HOOK(vpmu_guest_access_hook, VPMU_HOOK_GUEST_ACCESS,
		 { "kvm_msr", .on_trace = on_msr,
		   .tracepoint = &__tracepoint_kvm_msr });
