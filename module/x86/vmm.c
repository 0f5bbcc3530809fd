// SPDX-License-Identifier: GPL-2.0
/*
 * The VMM's MSR writes. They have no tracepoint, and the functions that handle
 * them also serve the guest, so they are read from the ioctl's own argument.
 */
#include <linux/uaccess.h>

#include "cpuid.h"
#include "hook.h"
#include "outcome.h"
#include "record/record.h"
#include "state/overwrite.h"
#include "vm/call.h"

/* KVM refuses a longer list. */
#define MAX_MSRS 256

struct vmm_ioctl {
	struct kvm_vcpu *vcpu;
	unsigned int nr;
	void __user *arg;
	struct vpmu_enabled_counters enabled;
};

static int on_ioctl_entry(struct kretprobe_instance *instance,
			  struct pt_regs *regs)
{
	unsigned int nr = regs_get_kernel_argument(regs, 1);
	struct vmm_ioctl *ioctl = (void *)instance->data;
	struct file *file = vpmu_entry_arg(regs, 0);
	struct vpmu_vcpu *v;

	if (nr != KVM_SET_MSRS && !(VPMU_ONE_REG_MSR && nr == KVM_SET_ONE_REG))
		return 1;
	ioctl->vcpu = file->private_data;
	v = vpmu_call_begin(ioctl->vcpu, VPMU_CALLER_IOCTL);
	if (!v)
		return 1;
	ioctl->nr = nr;
	ioctl->arg = (void __user *)regs_get_kernel_argument(regs, 2);
	vpmu_overwrite_begin(v, ioctl->vcpu, &ioctl->enabled);
	return 0;
}

static void record_write(struct vpmu_msr_access *access, u32 msr, u64 value,
			 bool failed)
{
	struct vpmu_result result;
	struct vpmu_record record = {
		.type = VPMU_RECORD_WRITE,
		.origin = VPMU_ORIGIN_VMM,
		.value = value,
	};

	access->reg = vpmu_reg_find(msr);
	if (!access->reg)
		return;
	if (!access->features)
		access->features = vpmu_guest_cpu(access->vcpu).features;
	if (failed)
		result = vpmu_fault_result(access);
	else
		result = vpmu_write_result(access, value);
	record.outcome = result.outcome;
	record.kept = result.kept;
	vpmu_record_access(&access->v->rec, access->reg, &record);
	if (value && access->reg->counter != VPMU_COUNTER_ID_NONE)
		__set_bit(access->reg->counter, &access->v->arch.set_up);
}

/* KVM has just read this memory, so it is there unless the VMM took it away. */
static bool fetch(void *to, const void __user *from, size_t size)
{
	if (!copy_from_user_nofault(to, from, size))
		return true;
	vpmu_hook_missed();
	return false;
}

/* KVM stops at the first write that fails, and returns how many did not. */
static void record_list(struct vpmu_msr_access *access,
			struct kvm_msrs __user *list, long done)
{
	struct kvm_msr_entry entry;
	u32 i, count;

	if (done < 0 || !fetch(&count, &list->nmsrs, sizeof(count)))
		return;
	for (i = 0; i < count && i <= done && i < MAX_MSRS; i++) {
		if (!fetch(&entry, &list->entries[i], sizeof(entry)))
			return;
		record_write(access, entry.index, entry.data, i == done);
	}
}

static void record_one(struct vpmu_msr_access *access, void __user *arg,
		       long error)
{
	struct kvm_one_reg reg;
	u64 value;

	if (error != -EFAULT && fetch(&reg, arg, sizeof(reg)) &&
	    (reg.id & GENMASK_ULL(63, 32)) == VPMU_ONE_REG_MSR &&
	    fetch(&value, u64_to_user_ptr(reg.addr), sizeof(value)))
		record_write(access, reg.id, value, error);
}

static int on_ioctl_return(struct kretprobe_instance *instance,
			   struct pt_regs *regs)
{
	struct vmm_ioctl *ioctl = (void *)instance->data;
	long result = regs_return_value(regs);
	struct vpmu_msr_access access = {
		.v = vpmu_call_end(ioctl->vcpu, VPMU_CALLER_IOCTL),
		.vcpu = ioctl->vcpu,
		.by_vmm = true,
	};

	if (!access.v)
		return 0;
	if (ioctl->nr == KVM_SET_MSRS)
		record_list(&access, ioctl->arg, result);
	else
		record_one(&access, ioctl->arg, result);
	if (access.features)
		vpmu_overwrite_end(access.v, ioctl->vcpu, &ioctl->enabled);
	return 0;
}

VPMU_DEFINE_HOOK(vpmu_vmm_write_hook, VPMU_HOOK_VMM_WRITE,
		 { IN_KVM("kvm_arch_vcpu_ioctl"), .on_entry = on_ioctl_entry,
		   .on_return = on_ioctl_return,
		   .data_size = sizeof(struct vmm_ioctl) });
