// SPDX-License-Identifier: GPL-2.0
#include "vmx.h"

#include "machine.h"

#define CPUID_VMX (1U << 5)
#define CR4_VMXE BIT_ULL(13)
#define MSR_IA32_FEAT_CTL 0x3a
#define FEAT_CTL_VMX_LOCKED 0x5
#define MSR_IA32_VMX_BASIC 0x480
#define MSR_IA32_VMX_PINBASED_CTLS 0x481
#define MSR_IA32_VMX_PROCBASED_CTLS 0x482
#define MSR_IA32_VMX_EXIT_CTLS 0x483
#define MSR_IA32_VMX_ENTRY_CTLS 0x484
#define VM_EXIT_HOST_ADDR_SPACE_SIZE 0x200
#define EXIT_INVALID_STATE 0x80000021

enum vmcs_field {
	HOST_CS_SELECTOR = 0x0c02,
	HOST_SS_SELECTOR = 0x0c04,
	HOST_TR_SELECTOR = 0x0c0c,
	VM_EXIT_MSR_LOAD_ADDR = 0x2008,
	PIN_BASED_VM_EXEC_CONTROL = 0x4000,
	CPU_BASED_VM_EXEC_CONTROL = 0x4002,
	VM_EXIT_CONTROLS = 0x400c,
	VM_EXIT_MSR_LOAD_COUNT = 0x4010,
	VM_ENTRY_CONTROLS = 0x4012,
	VM_EXIT_REASON = 0x4402,
	HOST_CR0 = 0x6c00,
	HOST_CR3 = 0x6c02,
	HOST_CR4 = 0x6c04,
	HOST_FS_BASE = 0x6c06,
	HOST_GS_BASE = 0x6c08,
	HOST_TR_BASE = 0x6c0a,
	HOST_GDTR_BASE = 0x6c0c,
	HOST_IDTR_BASE = 0x6c0e,
};

static u32 vmxon_region[1024] __attribute__((aligned(4096)));
static u32 vmcs[1024] __attribute__((aligned(4096)));
static u64 msr_load_list[2] __attribute__((aligned(16)));
static struct kvm_sregs sregs;

bool vcpu_has_vmx(struct vcpu *vcpu)
{
	return vcpu_cpuid(vcpu, 1, 0)->ecx & CPUID_VMX;
}

static void vmcs_write(enum vmcs_field field, u64 value)
{
	asm volatile("vmwrite %1, %0" : : "r"((u64)field), "r"(value) : "cc");
}

/* Of a control, these are the bits that must be set. */
static u32 low_half(u32 msr)
{
	u64 value = 0;

	guest_read(msr, &value);
	return value;
}

static void set_host_state(void)
{
	vmcs_write(HOST_CS_SELECTOR, KERNEL_CS);
	vmcs_write(HOST_SS_SELECTOR, KERNEL_DS);
	/* Nothing loads TR from the GDT, but the selector must not be null. */
	vmcs_write(HOST_TR_SELECTOR, USER_CS + 8);
	vmcs_write(HOST_CR0, sregs.cr0);
	vmcs_write(HOST_CR3, sregs.cr3);
	vmcs_write(HOST_CR4, sregs.cr4 | CR4_VMXE);
	vmcs_write(HOST_FS_BASE, sregs.fs.base);
	vmcs_write(HOST_GS_BASE, sregs.gs.base);
	vmcs_write(HOST_TR_BASE, sregs.tr.base);
	vmcs_write(HOST_GDTR_BASE, sregs.gdt.base);
	vmcs_write(HOST_IDTR_BASE, sregs.idt.base);
}

/* The nested guest's state is all zeros, which is invalid. */
static void fail_an_entry(u64 unused)
{
	u64 region = (u64)vmxon_region, current = (u64)vmcs, reason;

	vmxon_region[0] = low_half(MSR_IA32_VMX_BASIC);
	vmcs[0] = vmxon_region[0];
	asm volatile("mov %0, %%cr4; vmxon %1; vmclear %2; vmptrld %2"
		     :
		     : "r"(sregs.cr4 | CR4_VMXE), "m"(region), "m"(current)
		     : "cc", "memory");
	vmcs_write(PIN_BASED_VM_EXEC_CONTROL,
		   low_half(MSR_IA32_VMX_PINBASED_CTLS));
	vmcs_write(CPU_BASED_VM_EXEC_CONTROL,
		   low_half(MSR_IA32_VMX_PROCBASED_CTLS));
	vmcs_write(VM_ENTRY_CONTROLS, low_half(MSR_IA32_VMX_ENTRY_CTLS));
	vmcs_write(VM_EXIT_CONTROLS, low_half(MSR_IA32_VMX_EXIT_CTLS) |
					     VM_EXIT_HOST_ADDR_SPACE_SIZE);
	vmcs_write(VM_EXIT_MSR_LOAD_ADDR, (u64)msr_load_list);
	vmcs_write(VM_EXIT_MSR_LOAD_COUNT, 1);
	set_host_state();
	guest_vmlaunch();
	asm volatile("vmread %1, %0"
		     : "=r"(reason)
		     : "r"((u64)VM_EXIT_REASON)
		     : "cc");
	if (reason != EXIT_INVALID_STATE)
		guest_crash((u64)guest_vmlaunch);
}

void queue_vmx_load_msr(struct vcpu *vcpu, u32 msr, u64 value)
{
	MUST(ioctl(vcpu->fd, KVM_GET_SREGS, &sregs));
	msr_load_list[0] = msr;
	msr_load_list[1] = value;
	queue_write(vcpu, MSR_IA32_FEAT_CTL, FEAT_CTL_VMX_LOCKED);
	queue_call(vcpu, fail_an_entry, 0);
}
