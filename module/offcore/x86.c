// SPDX-License-Identifier: GPL-2.0
/* OFFCORE_RSP_0 and _1 for the guest, and their way into its backing events. */
#include "offcore.h"
#include "pmu.h"
#include "x86/offcore.h"

#define NO_REGISTER -1

/* The events that have used these registers, and which one each takes here. */
static struct {
	u16 code;
	int reg;
} events[] = { { 0x01b7 }, { 0x01bb }, { 0x02b7 }, { 0x012a }, { 0x012b } };

static int register_number(u32 msr)
{
	if (msr != MSR_OFFCORE_RSP_0 && msr != MSR_OFFCORE_RSP_1)
		return NO_REGISTER;
	return msr - MSR_OFFCORE_RSP_0;
}

static int register_of_event(u64 select)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(events); i++) {
		if (events[i].code == (u16)select)
			return events[i].reg;
	}
	return NO_REGISTER;
}

/* perf's tables are private, but an event that never runs gives the answer. */
static int ask_perf(u16 code)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_RAW,
		.size = sizeof(attr),
		.config = code,
		.disabled = true,
		.exclude_guest = true,
	};
	struct perf_event *event;
	int reg;

	event = perf_event_create_kernel_counter(&attr, -1, current, NULL,
						 NULL);
	if (IS_ERR(event))
		return NO_REGISTER;
	reg = register_number(event->hw.extra_reg.reg);
	perf_event_release_kernel(event);
	return reg;
}

int offcore_check_host(void)
{
	bool found = false;
	unsigned int i;

	if (boot_cpu_data.x86_vendor != X86_VENDOR_INTEL) {
		pr_err("OFFCORE_RSP is an Intel register; this host is AMD's or another maker's\n");
		return -ENODEV;
	}
	for (i = 0; i < ARRAY_SIZE(events); i++) {
		events[i].reg = ask_perf(events[i].code);
		found |= events[i].reg != NO_REGISTER;
	}
	if (!found) {
		pr_err("this host's perf has no event that uses OFFCORE_RSP; is it a guest itself, or has its CPU OMR registers instead?\n");
		return -ENODEV;
	}
	return 0;
}

struct access {
	struct kvm_vcpu *vcpu;
	struct msr_data *msr;
};

/* The VM's MSR filter has been applied by now. */
static int on_access_entry(struct kretprobe_instance *instance,
			   struct pt_regs *regs)
{
	struct access *access = (void *)instance->data;

	access->vcpu = vpmu_entry_arg(regs, 0);
	access->msr = vpmu_entry_arg(regs, 1);
	return register_number(access->msr->index) == NO_REGISTER ||
	       !vpmu_has_pmu(access->vcpu) ||
	       !offcore_serve_vcpu(access->vcpu,
				   vpmu_offcore_fits(access->vcpu));
}

/*
 * The register, if KVM has left the access to us; and then it succeeds. KVM's
 * MSR handlers return 0 for success, 1 for a #GP and a negative errno. Any
 * other value says that they do not know the MSR, before ignore_msrs applies.
 */
static u64 *take_over(struct access *access, struct pt_regs *regs)
{
	struct offcore_vcpu *served = offcore_find_vcpu(access->vcpu);

	if (!served || (int)regs_return_value(regs) <= 1)
		return NULL;
	regs_set_return_value(regs, 0);
	return &served->masks[register_number(access->msr->index)];
}

static int on_read_return(struct kretprobe_instance *instance,
			  struct pt_regs *regs)
{
	struct access *access = (void *)instance->data;
	u64 *mask = take_over(access, regs);

	if (mask)
		access->msr->data = *mask;
	return 0;
}

/* KVM would reuse an event whose select is unchanged, and with it the mask. */
static void replace_events(struct kvm_vcpu *vcpu, int reg)
{
	struct kvm_pmu *pmu = &vcpu->arch.pmu;
	struct kvm_pmc *pmc = pmu->gp_counters;

	for (; pmc < pmu->gp_counters + pmu->nr_arch_gp_counters; pmc++) {
		if (register_of_event(pmc->current_config) != reg)
			continue;
		/* Without an event, perf has refused the old mask. */
		if (pmc->perf_event) {
			pmc->current_config = 0;
			if (pmc->is_paused)
				continue;
		}
		set_bit(pmc->idx, pmu->reprogram_pmi);
		kvm_make_request(KVM_REQ_PMU, vcpu);
	}
}

static int on_write_return(struct kretprobe_instance *instance,
			   struct pt_regs *regs)
{
	struct access *access = (void *)instance->data;
	u64 *mask = take_over(access, regs);

	if (mask && *mask != access->msr->data) {
		*mask = access->msr->data;
		replace_events(access->vcpu,
			       register_number(access->msr->index));
	}
	return 0;
}

/* An event is KVM's if its context is a counter of a vCPU that we serve. */
static void on_create_event(struct ftrace_regs *fregs)
{
	struct perf_event_attr *attr = vpmu_call_arg(fregs, 0);
	const struct kvm_pmc *pmc = vpmu_call_arg(fregs, 4);
	int reg = register_of_event(attr->config);
	struct offcore_vcpu *served;
	unsigned int i;

	for (i = 0; reg != NO_REGISTER && i < VPMU_MAX_GENERAL; i++) {
		served = offcore_find_vcpu(container_of(
			pmc - i, struct kvm_vcpu, arch.pmu.gp_counters[0]));
		if (served)
			attr->config1 = served->masks[reg];
	}
}

static void on_vm_destroyed(struct ftrace_regs *fregs)
{
	offcore_release_vcpus(vpmu_call_arg(fregs, 0));
}

/* They are attached in this order, and before there is a grant. */
struct vpmu_probe offcore_probes[] = {
	{ IN_KVM("kvm_arch_pre_destroy_vm"), .on_call = on_vm_destroyed },
	{ "perf_event_create_kernel_counter", .on_call = on_create_event },
	{ IN_KVM("kvm_get_msr_common"), .on_entry = on_access_entry,
	  .on_return = on_read_return, .data_size = sizeof(struct access) },
	{ IN_KVM("kvm_set_msr_common"), .on_entry = on_access_entry,
	  .on_return = on_write_return, .data_size = sizeof(struct access) },
	{}
};
