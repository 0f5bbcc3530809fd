/* SPDX-License-Identifier: GPL-2.0 */
/* How kernels differ on every architecture. compat.mk sets the VPMU_HAS_ macros. */
#ifndef VPMU_COMPAT_H
#define VPMU_COMPAT_H

#if !IS_ENABLED(CONFIG_KVM)
#error "vpmu needs a kernel with CONFIG_KVM"
#endif
#if !defined(CONFIG_KRETPROBES) || !defined(CONFIG_TRACEPOINTS)
#error "vpmu needs CONFIG_KPROBES, CONFIG_KRETPROBES and CONFIG_TRACEPOINTS"
#endif
#ifndef CONFIG_DYNAMIC_FTRACE
#error "vpmu needs CONFIG_FUNCTION_TRACER and CONFIG_DYNAMIC_FTRACE"
#endif
#ifdef CONFIG_PREEMPT_RT
#error "vpmu allocates memory in probes, which CONFIG_PREEMPT_RT forbids"
#endif
#ifndef VPMU_HAS_IS_BLOCKING
#error "vpmu needs kvm_vcpu_is_blocking(): this kernel's KVM is too old"
#endif

#include <linux/ftrace.h>
#include <linux/kvm_host.h>
#include <linux/perf_event.h>

/*
 * The name of a function of KVM's. Without its module's name, kallsyms would search
 * every module with preemption disabled, and take the first that has such a symbol.
 */
#if IS_MODULE(CONFIG_KVM)
#define IN_KVM(name) "kvm:" name
#else
#define IN_KVM(name) name
#endif

/* Older kernels give a callback its function's arguments only in a pt_regs. */
#ifdef VPMU_HAS_FTRACE_ARGUMENTS
#define VPMU_FTRACE_ARGUMENTS                          \
	(IS_ENABLED(CONFIG_DYNAMIC_FTRACE_WITH_ARGS) ? \
		 0 :                                   \
		 FTRACE_OPS_FL_SAVE_REGS)
#define vpmu_ftrace_argument ftrace_regs_get_argument
#else
#define VPMU_FTRACE_ARGUMENTS FTRACE_OPS_FL_SAVE_REGS
#define vpmu_ftrace_argument(fregs, n) \
	regs_get_kernel_argument(ftrace_get_regs(fregs), n)
#endif

#ifdef VPMU_HAS_PERF_TIME_CTX
#define vpmu_perf_time_offset(ctx) READ_ONCE((ctx)->time.offset)
#else
#define vpmu_perf_time_offset(ctx) READ_ONCE((ctx)->timeoffset)
#endif

/* The CPU's own pinned events that are on the hardware. */
#ifdef VPMU_HAS_PMU_CONTEXT_POINTER
#define vpmu_pinned_on_this_cpu(pmu)                                       \
	(&(*this_cpu_ptr(                                                  \
		   (struct perf_cpu_pmu_context * __percpu __force *)(pmu) \
			   ->cpu_pmu_context))                             \
		  ->epc.pinned_active)
#elif defined(VPMU_HAS_PMU_CONTEXT)
#define vpmu_pinned_on_this_cpu(pmu) \
	(&this_cpu_ptr((pmu)->cpu_pmu_context)->epc.pinned_active)
#else
#define vpmu_pinned_on_this_cpu(pmu) \
	(&this_cpu_ptr((pmu)->pmu_cpu_context)->ctx.pinned_active)
#endif

/* A reference to the thread that last ran the vCPU. Not in interrupt context. */
static inline struct pid *vpmu_vcpu_get_pid(struct kvm_vcpu *vcpu)
{
	struct pid *pid;

#ifdef VPMU_HAS_PID_LOCK
	read_lock(&vcpu->pid_lock);
	pid = get_pid(vcpu->pid);
	read_unlock(&vcpu->pid_lock);
#else
	rcu_read_lock();
	pid = get_pid(rcu_dereference(vcpu->pid));
	rcu_read_unlock();
#endif
	return pid;
}

#endif /* VPMU_COMPAT_H */
