// SPDX-License-Identifier: GPL-2.0
/*
 * Software increments. Their counters have no backing event to report overflows.
 * They are seen before KVM adds them, which saves a kretprobe's exceptions.
 */
#include <asm/kvm_emulate.h>

#include "hook.h"
#include "look.h"
#include "state/settle.h"

static void increment(struct vpmu_vcpu *v, struct kvm_vcpu *vcpu,
		      unsigned int id)
{
	u8 ring = vcpu_mode_priv(vcpu) ? VPMU_HISTORY_KERNEL :
					 VPMU_HISTORY_USER;
	struct vpmu_look look;

	vpmu_arch_look(vcpu, &v->rec.totals, id, &look);
	look.value = (look.value + 1) & look.mask;
	if (!(look.value & vpmu_overflow_mask(vcpu, id)))
		vpmu_note_overflow(&v->rec, vcpu, id, 0);
	if (!(v->rec.account.enabled & BIT(id)))
		return;
	vpmu_shadow(&v->rec.account, id)->steady = NULL;
	vpmu_settle_look(v, vcpu, id, &look, 0);
	/* KVM adds an increment whatever the counter's filter says. */
	if (!(look.flags & ring))
		vpmu_note_gain(v, id, VPMU_CAUSE_WRONG_RING);
}

static void on_increment(struct ftrace_regs *fregs)
{
	struct kvm_vcpu *vcpu = vpmu_call_arg(fregs, 0);
	unsigned long ids = vpmu_ftrace_argument(fregs, 1) &
			    vpmu_sys_reg(vcpu, PMCNTENSET_EL0);
	struct vpmu_vcpu *v = vpmu_vcpu_of(vcpu);
	unsigned int id;

	if (!v || !vpmu_is_running(vcpu))
		return;
	for_each_set_bit(id, &ids, VPMU_CYCLES) {
		if (vpmu_event_number(vcpu, id) == ARMV8_PMUV3_PERFCTR_SW_INCR)
			increment(v, vcpu, id);
	}
}

VPMU_DEFINE_HOOK(vpmu_increment_hook, VPMU_HOOK_INCREMENT,
		 { IN_KVM("kvm_pmu_software_increment"),
		   .on_call = on_increment });
