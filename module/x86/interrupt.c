// SPDX-License-Identifier: GPL-2.0
/*
 * The delivery of the PMI. The function that tells whether the APIC took it also
 * delivers every timer interrupt of every VM, so LVTPC is read instead.
 */
#include <linux/uaccess.h>
#include <asm/apicdef.h>

#include "pmu.h"
#include "record/record.h"
#include "vm/vm.h"

#define APIC_VERSION 0x14
/* Of struct kvm_lapic, and of its part from the vCPU to the registers. */
#define MAX_WORDS 128
#define MAX_WORDS_BETWEEN 8

/*
 * Which word of it points to the registers, or 0. The pointer itself is not kept,
 * because a record outlives its vCPU if the hook on a VM's destruction is bypassed.
 */
static unsigned int registers_word __read_mostly;

static unsigned long word_of(struct kvm_vcpu *vcpu, unsigned int index)
{
	unsigned long word, *words = (void *)vcpu->arch.apic;

	return copy_from_kernel_nofault(&word, &words[index], sizeof(word)) ?
		       0 :
		       word;
}

static bool is_register_page(unsigned long address)
{
	u32 version;

	return address && PAGE_ALIGNED(address) &&
	       !copy_from_kernel_nofault(&version, (void *)address + APIC_LVR,
					 sizeof(version)) &&
	       GET_APIC_VERSION(version) == APIC_VERSION;
}

/*
 * struct kvm_lapic is private. Shortly after a pointer to the vCPU it has one to
 * the page of registers, which the version register confirms.
 */
static unsigned int find_registers(struct kvm_vcpu *vcpu)
{
	unsigned int i, end = 0;

	for (i = 0; i < (end ?: MAX_WORDS); i++) {
		if (!end && word_of(vcpu, i) == (unsigned long)vcpu)
			end = i + MAX_WORDS_BETWEEN;
		else if (end && is_register_page(word_of(vcpu, i)))
			return i;
	}
	return 0;
}

static void note_delivery(struct kvm_vcpu *vcpu)
{
	struct vpmu_vcpu *v = vpmu_vcpu_of(vcpu);
	const void *registers;
	unsigned int word;
	bool accepted;

	if (!v || !vcpu->arch.apic)
		return;
	word = READ_ONCE(registers_word);
	if (unlikely(!word)) {
		word = find_registers(vcpu);
		if (!word) {
			vpmu_hook_missed();
			return;
		}
		WRITE_ONCE(registers_word, word);
	}
	registers = ((void **)vcpu->arch.apic)[word];
	accepted = (vcpu->arch.apic_base & MSR_IA32_APICBASE_ENABLE) &&
		   !(READ_ONCE(*(u32 *)(registers + APIC_LVTPC)) &
		     APIC_LVT_MASKED);
	vpmu_record_interrupt(&v->rec,
			      accepted ? VPMU_RECORD_INTERRUPT_DELIVERED :
					 VPMU_RECORD_INTERRUPT_LOST,
			      VPMU_COUNTER_ID_NONE);
}

/* In an interrupt, this is a call that on_irq_work() has seen coming. */
static void on_deliver(struct ftrace_regs *fregs)
{
	if (!in_hardirq())
		note_delivery(vpmu_call_arg(fregs, 0));
}

/* Older kernels also deliver from an irq_work, where the call may be inlined. */
static void on_irq_work(struct ftrace_regs *fregs)
{
	note_delivery(vpmu_vcpu_of_irq_work(vpmu_call_arg(fregs, 0)));
}

static struct vpmu_probe probes[] = {
	{ IN_KVM("kvm_pmu_deliver_pmi"), .on_call = on_deliver },
	{ IN_KVM("kvm_pmi_trigger_fn"), .on_call = on_irq_work },
};

const struct vpmu_hook_probes vpmu_interrupt_hook = {
	VPMU_HOOK_INTERRUPT, probes, 1 + __is_defined(VPMU_HAS_PMI_IRQ_WORK)
};
