// SPDX-License-Identifier: GPL-2.0
/* The VMM's writes to the PMU's system registers, which are read back. */
#include <linux/uaccess.h>

#include "access.h"
#include "hook.h"
#include "state/overwrite.h"
#include "vm/call.h"

/* Older kernels set a base, and go on adding the event's count. */
static void check_counter_write(struct kvm_vcpu *vcpu, unsigned int id,
				struct vpmu_record *record)
{
	struct vpmu_counter now = vpmu_read_own_counter(vcpu, id);

	if (now.value != (record->value & vpmu_counter_mask(vcpu, id)) ||
	    (now.flags & VPMU_COUNTER_INEXACT))
		record->outcome = VPMU_OUTCOME_UNKNOWN;
	record->kept = now.value;
}

/*
 * The account takes the state that a vCPU first runs with for the guest's own. So
 * only this sees a restore that disables the counters that it has just enabled.
 */
static void follow_restore(struct vpmu_vcpu *v, struct kvm_vcpu *vcpu,
			   const struct vpmu_record *record)
{
	struct vpmu_vcpu_totals *totals = &v->rec.totals;
	bool goes_on = v->arch.undone_exits == (u32)vcpu->stat.exits;
	u64 undone = goes_on ? totals->undone_counters : 0, disabled = 0;

	if (vcpu->stat.exits != totals->exits_at_reset)
		return;
	if (record->reg == REG_PMCNTENSET) {
		v->arch.restored = record->value & record->kept;
		undone &= ~(u64)v->arch.restored;
	} else if (!vpmu_is_running(vcpu)) {
		undone = 0;
	} else if (record->reg == REG_PMCNTENCLR) {
		disabled = v->arch.restored & record->value & ~record->kept;
	}
	if (disabled) {
		v->arch.undone_exits = vcpu->stat.exits;
		WRITE_ONCE(totals->undone_ns, record->time_ns);
	}
	if (disabled || goes_on)
		WRITE_ONCE(totals->undone_counters, undone | disabled);
}

static void record_access(struct vpmu_vcpu *v, struct kvm_vcpu *vcpu,
			  const struct vpmu_reg *reg, bool faulted,
			  struct vpmu_record *record)
{
	record->kept = vpmu_read_back(vcpu, reg);
	if (faulted)
		record->outcome = VPMU_OUTCOME_FAULTED;
	else if (reg->kind == VPMU_REG_COUNTER &&
		 reg->counter != VPMU_COUNTER_ID_NONE)
		check_counter_write(vcpu, reg->counter, record);
	else if (vpmu_dropped_bits(vcpu, reg, record))
		record->outcome = VPMU_OUTCOME_BITS_DROPPED;
	vpmu_record_access(&v->rec, reg, record);
	follow_restore(v, vcpu, record);
}

struct vmm_write {
	struct kvm_vcpu *vcpu;
	const struct vpmu_reg *reg;
	const u64 __user *value;
	struct vpmu_enabled_counters enabled;
};

static int on_set_entry(struct kretprobe_instance *instance,
			struct pt_regs *regs)
{
	const struct kvm_one_reg *one = vpmu_entry_arg(regs, 1);
	struct vmm_write *write = (void *)instance->data;
	struct vpmu_vcpu *v;

	/* The id ends in the encoding. */
	if (one->id >> 16 != ARM64_SYS_REG(0, 0, 0, 0, 0) >> 16)
		return 1;
	write->reg = vpmu_reg_find((u16)one->id);
	write->vcpu = vpmu_entry_arg(regs, 0);
	v = write->reg ? vpmu_call_begin(write->vcpu, VPMU_CALLER_IOCTL) : NULL;
	if (!v)
		return 1;
	write->value = u64_to_user_ptr(one->addr);
	vpmu_overwrite_begin(v, write->vcpu, &write->enabled);
	return 0;
}

static int on_set_return(struct kretprobe_instance *instance,
			 struct pt_regs *regs)
{
	struct vmm_write *write = (void *)instance->data;
	struct vpmu_vcpu *v = vpmu_call_end(write->vcpu, VPMU_CALLER_IOCTL);
	int error = regs_return_value(regs);
	struct vpmu_record record = {
		.type = VPMU_RECORD_WRITE,
		.origin = VPMU_ORIGIN_VMM,
	};

	if (!v || error == -EFAULT)
		return 0;
	/* KVM has just read it, so it is there unless the VMM took it away. */
	if (copy_from_user_nofault(&record.value, write->value, sizeof(u64)))
		vpmu_hook_missed();
	else
		record_access(v, write->vcpu, write->reg, error, &record);
	vpmu_overwrite_end(v, write->vcpu, &write->enabled);
	return 0;
}

VPMU_DEFINE_HOOK(vpmu_vmm_write_hook, VPMU_HOOK_VMM_WRITE,
		 { IN_KVM("kvm_sys_reg_set_user"), .on_entry = on_set_entry,
		   .on_return = on_set_return,
		   .data_size = sizeof(struct vmm_write) });
