// SPDX-License-Identifier: GPL-2.0
#include "model/clock.h"
#include "model/names.h"
#include "view/health.h"

const char *host_pmu_obstacle(const struct model *model)
{
	if (!(model->status.flags & VPMU_STATUS_HOST_PMU))
		return "this host has no hardware PMU";
	if ((model->status.flags & VPMU_STATUS_KVM_PMU_OFF) ||
	    !model->host.enable_pmu)
		return "KVM's vPMU is switched off (kvm.enable_pmu=0)";
	return NULL;
}

bool has_blind_spots(const struct vpmu_status *status)
{
	return status->missing_hooks || status->missed_probes ||
	       status->missed_vcpus || (status->flags & VPMU_STATUS_DISARMED);
}

static const char *without_hook(int hook)
{
	switch (hook) {
	case VPMU_HOOK_VMM_WRITE:
		return "the VMM's register writes are not logged";
	case VPMU_HOOK_EVENT_CREATE:
		return "the creation of host events, and its errors, are not seen";
	case VPMU_HOOK_OVERFLOW:
		return "overflows are not seen, and there is no history";
	case VPMU_HOOK_INTERRUPT:
		return "overflow interrupts are not seen";
	case VPMU_HOOK_RESET:
		return "vCPU resets are not seen, and there is no history";
	case VPMU_HOOK_REPROGRAM:
	case VPMU_HOOK_RUN:
		return "there is no history of what events counted and lost";
	case VPMU_HOOK_EVENT_RELEASE:
		return "those who held a stolen counter may go unnamed";
	case VPMU_HOOK_ENTRY:
		return "snapshots of a preempted vCPU are inexact";
	case VPMU_HOOK_RDPMC:
		return "RDPMC is not counted";
	case VPMU_HOOK_CANARY:
		return "nothing tells when kprobes are switched off";
	default:
		return "some records are missing";
	}
}

void warn_of_blind_spots(const struct model *model,
			 const struct vpmu_status *before)
{
	static const struct vpmu_status no_blind_spots;
	const struct vpmu_status *status = &model->status;

	before = before ?: &no_blind_spots;
	for (u32 hooks = status->missing_hooks & ~before->missing_hooks; hooks;
	     hooks &= hooks - 1)
		notice("the module's %s hook did not attach, so %s",
		       name_of(hook_names, hooks & -hooks).s,
		       without_hook(__builtin_ctz(hooks)));

	if (status->flags & ~before->flags & VPMU_STATUS_DISARMED)
		notice("kprobes are switched off, so records are missing; write 1 to /sys/kernel/debug/kprobes/enabled");
	else if (status->disarmed_ns > before->disarmed_ns &&
		 !((status->flags | before->flags) & VPMU_STATUS_DISARMED))
		notice("kprobes were switched off at %s, so records of that time are missing",
		       model_clock(model, status->disarmed_ns).s);

	if (status->missed_probes > before->missed_probes)
		notice("probes have missed %llu hit%s, so records are missing",
		       status->missed_probes, plural(status->missed_probes));
	if (status->missed_vcpus > before->missed_vcpus)
		notice("the module lacked the memory to watch a vCPU, %llu time%s",
		       status->missed_vcpus, plural(status->missed_vcpus));
}

void warn_about_host(const struct model *model)
{
	const char *obstacle = host_pmu_obstacle(model);

	if (obstacle)
		notice("%s, so no guest has counters; see 'vpmu doctor'",
		       obstacle);
	warn_of_blind_spots(model, NULL);
}
