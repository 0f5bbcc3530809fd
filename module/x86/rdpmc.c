// SPDX-License-Identifier: GPL-2.0
/* The RDPMC instructions that KVM intercepts. */
#include <linux/moduleparam.h>
#include <linux/nospec.h>

#include "pmu.h"
#include "state/settle.h"

#define RDPMC_FIXED BIT(30)

/* The id of the counter that the architecture gives this index, or -1. */
static int counter_of(struct kvm_vcpu *vcpu, u32 index)
{
	u32 id = index & ~RDPMC_FIXED;

	if (id >= VPMU_FIRST_FIXED)
		return -1;
	if (index & RDPMC_FIXED)
		id += VPMU_FIRST_FIXED;
	if (!vpmu_has_counter(vcpu, id))
		return -1;
	return vpmu_counter_id(
		array_index_nospec(vpmu_counter_index(id), VPMU_MAX_COUNTERS));
}

static void on_rdpmc(struct ftrace_regs *fregs)
{
	struct kvm_vcpu *vcpu = vpmu_call_arg(fregs, 0);
	struct vpmu_vcpu *v = vpmu_vcpu_of(vcpu);
	u32 index = vpmu_ftrace_argument(fregs, 1);
	int id = counter_of(vcpu, index);
	struct vpmu_vcpu_totals *totals;

	if (!v)
		return;
	/* KVM serves some other indices too, so one counts once it has not faulted. */
	totals = &v->rec.totals;
	WRITE_ONCE(totals->rdpmc,
		   totals->rdpmc + (id >= 0) + v->arch.rdpmc_doubtful);
	v->arch.rdpmc_doubtful = id < 0;
	if (id < 0) {
		v->arch.rdpmc_index = index;
		v->arch.rdpmc_exits = vcpu->stat.exits;
		return;
	}
	WRITE_ONCE(totals->rdpmc_counters, totals->rdpmc_counters | BIT(id));
	vpmu_guest_has_read(v, vcpu, id);
}

static void on_exception(struct ftrace_regs *fregs)
{
	struct kvm_vcpu *vcpu = vpmu_call_arg(fregs, 0);
	struct vpmu_vcpu_totals *totals;
	struct vpmu_vcpu *v;

	if ((u32)vpmu_ftrace_argument(fregs, 1) != GP_VECTOR)
		return;
	v = vpmu_vcpu_of(vcpu);
	if (!v || !v->arch.rdpmc_doubtful ||
	    v->arch.rdpmc_exits != vcpu->stat.exits)
		return;
	v->arch.rdpmc_doubtful = false;
	totals = &v->rec.totals;
	WRITE_ONCE(totals->rdpmc_fault_index, v->arch.rdpmc_index);
	WRITE_ONCE(totals->rdpmc_fault_ns, ktime_get_mono_fast_ns());
	WRITE_ONCE(totals->rdpmc_faults, totals->rdpmc_faults + 1);
}

static VPMU_DEFINE_HOOK(rdpmc_hook, VPMU_HOOK_RDPMC,
			{ IN_KVM("kvm_multiple_exception"),
			  .on_call = on_exception },
			{ IN_KVM("kvm_pmu_rdpmc"), .on_call = on_rdpmc });

/* Both are guarded by the module's parameter lock. */
static bool count_rdpmc = true;
static bool loaded;

static int set_count_rdpmc(const char *text, const struct kernel_param *param)
{
	bool wanted;
	int ret;

	ret = kstrtobool(text ?: "1", &wanted);
	if (!ret && loaded && wanted)
		ret = vpmu_hook_attach(&rdpmc_hook);
	if (!ret && loaded && !wanted)
		vpmu_hook_detach(&rdpmc_hook);
	if (!ret)
		count_rdpmc = wanted;
	return ret;
}

static const struct kernel_param_ops count_rdpmc_ops = {
	.flags = KERNEL_PARAM_OPS_FL_NOARG,
	.set = set_count_rdpmc,
	.get = param_get_bool,
};
module_param_cb(count_rdpmc, &count_rdpmc_ops, &count_rdpmc, 0644);
MODULE_PARM_DESC(count_rdpmc, "Count RDPMC instructions (default: Y)");

void vpmu_rdpmc_init(void)
{
	kernel_param_lock(THIS_MODULE);
	loaded = true;
	if (count_rdpmc)
		vpmu_hook_attach(&rdpmc_hook);
	kernel_param_unlock(THIS_MODULE);
}
