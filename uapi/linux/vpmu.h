/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The interface of /dev/vpmu.
 *
 * There is one layout for 32-bit and 64-bit callers and for all architectures.
 * Times are CLOCK_MONOTONIC nanoseconds, and 0 means "never". Process and
 * thread ids are those of the caller's pid namespace, and 0 if not visible in
 * it. Results may grow at their end, and enums and flags may gain values. The
 * exceptions are struct vpmu_event and struct vpmu_access, which other structs
 * embed, and enum vpmu_outcome, which indexes arrays.
 *
 * A register number is the MSR index on x86. On arm64 it is the system
 * register's encoding, as VPMU_ARM64_REG() builds it.
 */
#ifndef _UAPI_LINUX_VPMU_H
#define _UAPI_LINUX_VPMU_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define VPMU_ABI_VERSION 1

#define VPMU_ARM64_REG(op0, op1, crn, crm, op2) \
	((op0) << 14 | (op1) << 11 | (crn) << 7 | (crm) << 3 | (op2))

/* General counter n has id n. */
#define VPMU_COUNTER_ID_ARM64_CYCLES 31
#define VPMU_COUNTER_ID_X86_FIXED(n) (32 + (n))
#define VPMU_COUNTER_ID_NONE 255

/**
 * enum vpmu_vendor - the kind of PMU that KVM emulates on this host
 * @VPMU_VENDOR_INTEL: Intel's architectural PMU
 * @VPMU_VENDOR_AMD: AMD's core PMU
 * @VPMU_VENDOR_ARM64: Arm's PMUv3
 */
enum vpmu_vendor {
	VPMU_VENDOR_INTEL = 1,
	VPMU_VENDOR_AMD = 2,
	VPMU_VENDOR_ARM64 = 3,
};

/**
 * enum vpmu_hook - what the module can observe; bit numbers in a mask
 * @VPMU_HOOK_VCPU_CREATE: new vCPUs (essential)
 * @VPMU_HOOK_VM_DESTROY: the end of a VM (essential)
 * @VPMU_HOOK_GUEST_ACCESS: the guest's register accesses (essential)
 * @VPMU_HOOK_VMM_WRITE: the VMM's register writes
 * @VPMU_HOOK_EVENT_CREATE: creation of backing events, and its errors
 * @VPMU_HOOK_OVERFLOW: overflows of backing events
 * @VPMU_HOOK_INTERRUPT: delivery of the overflow interrupt (x86)
 * @VPMU_HOOK_RESET: vCPU resets
 * @VPMU_HOOK_REPROGRAM: KVM's reprogramming of counters, for the history (x86)
 * @VPMU_HOOK_ENTRY: exact snapshots of a preempted vCPU
 * @VPMU_HOOK_RDPMC: RDPMC, unless the parameter count_rdpmc is off (x86)
 * @VPMU_HOOK_CANARY: whether kprobes have been switched off
 * @VPMU_HOOK_RUN: when a vCPU runs, for the history
 * @VPMU_HOOK_EVENT_RELEASE: holders of counters that have let go since
 * @VPMU_HOOK_INCREMENT: overflows of software increments (arm64)
 */
enum vpmu_hook {
	VPMU_HOOK_VCPU_CREATE = 0,
	VPMU_HOOK_VM_DESTROY = 1,
	VPMU_HOOK_GUEST_ACCESS = 2,
	VPMU_HOOK_VMM_WRITE = 3,
	VPMU_HOOK_EVENT_CREATE = 4,
	VPMU_HOOK_OVERFLOW = 5,
	VPMU_HOOK_INTERRUPT = 6,
	VPMU_HOOK_RESET = 7,
	VPMU_HOOK_REPROGRAM = 8,
	VPMU_HOOK_ENTRY = 9,
	VPMU_HOOK_RDPMC = 10,
	VPMU_HOOK_CANARY = 11,
	VPMU_HOOK_RUN = 12,
	VPMU_HOOK_EVENT_RELEASE = 13,
	VPMU_HOOK_INCREMENT = 14,
};

/**
 * enum vpmu_status_flags - facts about the host and the module
 * @VPMU_STATUS_HOST_PMU: the host's perf has a hardware PMU
 * @VPMU_STATUS_KVM_PMU_ON: KVM offers guests a PMU
 * @VPMU_STATUS_KVM_PMU_OFF: KVM offers none. With neither flag set, this kernel
 *	does not tell modules: read the parameter kvm.enable_pmu
 * @VPMU_STATUS_DISARMED: kprobes are switched off now, so records are missing
 * @VPMU_STATUS_OFFCORE: vpmu_offcore is loaded
 * @VPMU_STATUS_FIXED_EMULATION: x86: KVM counts emulated instructions apart
 * @VPMU_STATUS_FIXED_HIDDEN: x86: it takes events that the guest's CPUID hides
 * @VPMU_STATUS_FIXED_FILTER: x86: it applies a new event filter at once
 * @VPMU_STATUS_FIXED_RESYNC: arm64: it restores the filter for EL0 after perf
 *	has restarted an event
 * @VPMU_STATUS_FIXED_RESTORE: arm64: the VMM's writes replace what was there
 *
 * The last five show fixes that the kernel's headers give away, so that backports
 * are seen.
 */
enum vpmu_status_flags {
	VPMU_STATUS_HOST_PMU = 1 << 0,
	VPMU_STATUS_KVM_PMU_ON = 1 << 1,
	VPMU_STATUS_KVM_PMU_OFF = 1 << 2,
	VPMU_STATUS_DISARMED = 1 << 3,
	VPMU_STATUS_OFFCORE = 1 << 4,
	VPMU_STATUS_FIXED_EMULATION = 1 << 5,
	VPMU_STATUS_FIXED_HIDDEN = 1 << 6,
	VPMU_STATUS_FIXED_FILTER = 1 << 7,
	VPMU_STATUS_FIXED_RESYNC = 1 << 8,
	VPMU_STATUS_FIXED_RESTORE = 1 << 9,
};

/**
 * struct vpmu_status - the module's view of the host and of itself
 * @abi_version: VPMU_ABI_VERSION
 * @vendor: &enum vpmu_vendor
 * @flags: &enum vpmu_status_flags
 * @log_records: capacity of each vCPU's log
 * @hooks: mask of the &enum vpmu_hook that work
 * @missing_hooks: mask of those that this host needs but that did not attach,
 *	or that the kernel was seen to bypass
 * @time_ns: now
 * @loaded_ns: when the module was loaded
 * @disarmed_ns: when kprobes were last seen switched off
 * @missed_probes: hits that a probe could not handle
 * @missed_vcpus: times that a vCPU could not be watched, for lack of memory
 * @generation: changes when a VM or vCPU appears, dies or is forgotten
 * @last_vm_id: the next VM gets the id after this one
 */
struct vpmu_status {
	__u32 abi_version;
	__u32 vendor;
	__u32 flags;
	__u32 log_records;
	__u32 hooks;
	__u32 missing_hooks;
	__aligned_u64 time_ns;
	__aligned_u64 loaded_ns;
	__aligned_u64 disarmed_ns;
	__aligned_u64 missed_probes;
	__aligned_u64 missed_vcpus;
	__aligned_u64 generation;
	__aligned_u64 last_vm_id;
};

/**
 * enum vpmu_vm_flags - facts about a VM
 * @VPMU_VM_DEAD: it is gone; its records and last state are still readable
 * @VPMU_VM_UNREACHABLE: it lives, but no process has a descriptor for it
 * @VPMU_VM_PREEXISTING: it was found, not seen being created
 * @VPMU_VM_PMU_DISABLED: kvm.enable_pmu or KVM_PMU_CAP_DISABLE denies it a PMU
 * @VPMU_VM_EVENT_FILTER: it has an event filter
 * @VPMU_VM_MSR_FILTER: it has an MSR filter
 * @VPMU_VM_OFFCORE_EMULATED: vpmu_offcore gives it the OFFCORE_RSP registers
 * @VPMU_VM_OFFCORE_OTHER_MODEL: on an Intel host, its CPU model has other offcore
 *	codes or masks than the host's, so vpmu_offcore will not serve it
 */
enum vpmu_vm_flags {
	VPMU_VM_DEAD = 1 << 0,
	VPMU_VM_UNREACHABLE = 1 << 1,
	VPMU_VM_PREEXISTING = 1 << 2,
	VPMU_VM_PMU_DISABLED = 1 << 3,
	VPMU_VM_EVENT_FILTER = 1 << 4,
	VPMU_VM_MSR_FILTER = 1 << 5,
	VPMU_VM_OFFCORE_EMULATED = 1 << 6,
	VPMU_VM_OFFCORE_OTHER_MODEL = 1 << 7,
};

/**
 * struct vpmu_vm_info - a VM; it is known from its first vCPU on
 * @id: never 0, and never reused before the host reboots
 * @watched_ns: since when it has been watched
 * @died_ns: when it died
 * @flags: &enum vpmu_vm_flags
 * @nr_vcpus: vCPUs that are watched
 * @pid: the VMM's process id
 * @ns_pid: the id that the VMM has for itself, inside its container
 * @comm: the VMM's command name; any bytes, then NUL
 */
struct vpmu_vm_info {
	__aligned_u64 id;
	__aligned_u64 watched_ns;
	__aligned_u64 died_ns;
	__u32 flags;
	__u32 nr_vcpus;
	__s32 pid;
	__s32 ns_pid;
	char comm[16];
};

/**
 * struct vpmu_vcpu_info - a vCPU
 * @id: the id given to KVM_CREATE_VCPU
 * @tid: the thread that last ran it, or 0
 * @watched_ns: since when it has been watched
 * @records: records written to its log, and so the next one's sequence number
 * @index: its place in the order of creation, by which guests number their CPUs
 * @pad: 0
 */
struct vpmu_vcpu_info {
	__u32 id;
	__s32 tid;
	__aligned_u64 watched_ns;
	__aligned_u64 records;
	__u32 index;
	__u32 pad;
};

/**
 * struct vpmu_cmdline - how a VM's VMM was started; it outlives the VM
 * @size: the bytes of @text that are used; 0 if they could not be read; for a
 *	VM older than the module until one of its vCPUs returns from KVM_RUN; and
 *	unless the caller is the VMM's user or has CAP_SYS_PTRACE
 * @pad: 0
 * @text: the start of its command line, as in /proc/PID/cmdline
 */
struct vpmu_cmdline {
	__u32 size;
	__u32 pad;
	char text[4088];
};

/**
 * enum vpmu_method - how a snapshot was taken
 * @VPMU_METHOD_IDLE: no thread was in an ioctl of the vCPU
 * @VPMU_METHOD_HALTED: the vCPU was asleep, and was left so
 * @VPMU_METHOD_IPI: the vCPU was in the guest, and was made to exit once
 * @VPMU_METHOD_ENTRY: the vCPU answered on its way into the guest
 * @VPMU_METHOD_PASSIVE: no counter was on the hardware, so a copy is exact
 * @VPMU_METHOD_UNSYNCED: a plain copy; running counters are inexact
 * @VPMU_METHOD_LAST: the last state seen of a dead or unreachable VM
 */
enum vpmu_method {
	VPMU_METHOD_IDLE = 1,
	VPMU_METHOD_HALTED = 2,
	VPMU_METHOD_IPI = 3,
	VPMU_METHOD_ENTRY = 4,
	VPMU_METHOD_PASSIVE = 5,
	VPMU_METHOD_UNSYNCED = 6,
	VPMU_METHOD_LAST = 7,
};

/**
 * enum vpmu_pmu_flags - facts about a vCPU's PMU
 * @VPMU_PMU_PRESENT: the vCPU has a PMU
 * @VPMU_PMU_INEXACT: some counter has VPMU_COUNTER_INEXACT; or the guest's
 *	CPUID may have been changing, and what depends on it is 0
 * @VPMU_PMU_MEDIATED: the guest owns the hardware; there are no backing events
 * @VPMU_PMU_NESTED: the vCPU is running a nested guest
 * @VPMU_PMU_PROTECTED: the guest's state is hidden from the host
 * @VPMU_PMU_NO_IRQCHIP: there is no in-kernel interrupt controller
 * @VPMU_PMU_HYPERVISOR_HIDDEN: the guest's CPUID denies a hypervisor (x86)
 * @VPMU_PMU_HAS_RUN: KVM_RUN has been called
 */
enum vpmu_pmu_flags {
	VPMU_PMU_PRESENT = 1 << 0,
	VPMU_PMU_INEXACT = 1 << 1,
	VPMU_PMU_MEDIATED = 1 << 2,
	VPMU_PMU_NESTED = 1 << 3,
	VPMU_PMU_PROTECTED = 1 << 4,
	VPMU_PMU_NO_IRQCHIP = 1 << 5,
	VPMU_PMU_HYPERVISOR_HIDDEN = 1 << 6,
	VPMU_PMU_HAS_RUN = 1 << 7,
};

/**
 * enum vpmu_unseen - accesses that can be missing from the log and the totals
 * @VPMU_UNSEEN_COUNTERS: counter registers are passed through
 * @VPMU_UNSEEN_GLOBAL: global control and status may be passed through
 * @VPMU_UNSEEN_RDPMC: RDPMC is passed through, or count_rdpmc is off
 * @VPMU_UNSEEN_LBR: LBR registers are passed through once in use
 * @VPMU_UNSEEN_FORWARDED: KVM forwards unknown or filtered MSRs to the VMM
 * @VPMU_UNSEEN_OVERFLOWS: overflows do not pass through a backing event
 * @VPMU_UNSEEN_NESTED: the guest can run guests. On Intel, their entries and exits
 *	load registers. On arm64, MDCR_EL2 is not followed: outcomes assume that it
 *	reserves no counter, states are unknown, there is no history, and an inner
 *	guest is not told apart
 */
enum vpmu_unseen {
	VPMU_UNSEEN_COUNTERS = 1 << 0,
	VPMU_UNSEEN_GLOBAL = 1 << 1,
	VPMU_UNSEEN_RDPMC = 1 << 2,
	VPMU_UNSEEN_LBR = 1 << 3,
	VPMU_UNSEEN_FORWARDED = 1 << 4,
	VPMU_UNSEEN_OVERFLOWS = 1 << 5,
	VPMU_UNSEEN_NESTED = 1 << 6,
};

/**
 * struct vpmu_pmu - a vCPU's PMU as KVM keeps it; what does not apply is 0
 * @time_ns: when the snapshot was taken
 * @exits: VM exits of the vCPU so far, for any reason
 * @method: &enum vpmu_method
 * @flags: &enum vpmu_pmu_flags
 * @unseen: &enum vpmu_unseen
 * @tid: the thread that last ran the vCPU, or 0
 * @cpu_vendor: &enum vpmu_vendor of the guest's CPU, or 0 for another
 * @cpu_model: the guest's CPUID.1:EAX, or the host's MIDR_EL1
 * @host_pmu_type: perf type of the one host PMU that backs this VM (arm64)
 * @version: architectural version; 2 for AMD's PerfMonV2; PMUVer on arm64
 * @nr_general: general counters
 * @nr_fixed: fixed counters; the cycle counter on arm64
 * @pad: 0
 * @control: IA32_FIXED_CTR_CTRL, or PMCR_EL0
 * @global_ctrl: the global enable bits, or PMCNTENSET_EL0; by counter id
 * @global_status: the overflow bits, or PMOVSSET_EL0; by counter id
 * @interrupt_enable: PMINTENSET_EL1
 * @user_enable: PMUSERENR_EL0
 * @select_reserved: bits of an event select that fault (Intel) or are dropped
 * @control_reserved: bits of IA32_FIXED_CTR_CTRL that fault
 * @global_ctrl_reserved: bits of the global control that enable no counter
 * @global_status_reserved: bits of the global status that do not exist
 * @pebs_reserved: bits of IA32_PEBS_ENABLE that fault
 * @perf_capabilities: IA32_PERF_CAPABILITIES
 * @pebs_enable: IA32_PEBS_ENABLE
 * @pebs_cross_mapped: counters whose PEBS is off, as the host moved them
 * @available_events: architectural events that CPUID offers, by EBX bit (Intel)
 */
struct vpmu_pmu {
	__aligned_u64 time_ns;
	__aligned_u64 exits;
	__u32 method;
	__u32 flags;
	__u32 unseen;
	__s32 tid;
	__u32 cpu_vendor;
	__u32 cpu_model;
	__u32 host_pmu_type;
	__u8 version;
	__u8 nr_general;
	__u8 nr_fixed;
	__u8 pad;
	__aligned_u64 control;
	__aligned_u64 global_ctrl;
	__aligned_u64 global_status;
	__aligned_u64 interrupt_enable;
	__aligned_u64 user_enable;
	__aligned_u64 select_reserved;
	__aligned_u64 control_reserved;
	__aligned_u64 global_ctrl_reserved;
	__aligned_u64 global_status_reserved;
	__aligned_u64 pebs_reserved;
	__aligned_u64 perf_capabilities;
	__aligned_u64 pebs_enable;
	__aligned_u64 pebs_cross_mapped;
	__aligned_u64 available_events;
};

/**
 * enum vpmu_event_state - perf's state of a backing event
 * @VPMU_EVENT_STATE_NONE: there is no event
 * @VPMU_EVENT_STATE_UNREAD: there is one, but it was not safe to look at it
 * @VPMU_EVENT_STATE_EXITED: its thread has exited
 * @VPMU_EVENT_STATE_ERROR: it is pinned and found no hardware counter
 * @VPMU_EVENT_STATE_OFF: it is disabled
 * @VPMU_EVENT_STATE_INACTIVE: it is enabled and its thread is not running
 * @VPMU_EVENT_STATE_ACTIVE: it is on a hardware counter
 */
enum vpmu_event_state {
	VPMU_EVENT_STATE_NONE = 0,
	VPMU_EVENT_STATE_UNREAD = 1,
	VPMU_EVENT_STATE_EXITED = 2,
	VPMU_EVENT_STATE_ERROR = 3,
	VPMU_EVENT_STATE_OFF = 4,
	VPMU_EVENT_STATE_INACTIVE = 5,
	VPMU_EVENT_STATE_ACTIVE = 6,
};

/**
 * enum vpmu_event_flags - attributes of a backing event
 * @VPMU_EVENT_EXCLUDE_USER: attr.exclude_user
 * @VPMU_EVENT_EXCLUDE_KERNEL: attr.exclude_kernel
 * @VPMU_EVENT_EXCLUDE_HOST: attr.exclude_host
 * @VPMU_EVENT_PRECISE: attr.precise_ip is not 0
 * @VPMU_EVENT_THROTTLED: the host has stopped it for sampling too fast
 * @VPMU_EVENT_OTHER_THREAD: it counts another thread than the vCPU's
 */
enum vpmu_event_flags {
	VPMU_EVENT_EXCLUDE_USER = 1 << 0,
	VPMU_EVENT_EXCLUDE_KERNEL = 1 << 1,
	VPMU_EVENT_EXCLUDE_HOST = 1 << 2,
	VPMU_EVENT_PRECISE = 1 << 3,
	VPMU_EVENT_THROTTLED = 1 << 4,
	VPMU_EVENT_OTHER_THREAD = 1 << 5,
};

/**
 * struct vpmu_event - the host perf event that backs a counter
 * @state: &enum vpmu_event_state; if NONE or UNREAD, the rest is 0
 * @flags: &enum vpmu_event_flags
 * @pmu_type: perf type of its PMU
 * @hw_index: the hardware counter that it last had, or -1
 * @extra_reg: the extra register that host perf programs for it, or 0
 * @pad: 0
 * @extra_config: what host perf writes to @extra_reg
 * @config: attr.config
 * @config1: attr.config1
 * @sample_period: events from one overflow to the next; 0 if there are none
 * @time_enabled_ns: as of perf's last update
 * @time_running_ns: as of perf's last update
 */
struct vpmu_event {
	__u32 state;
	__u32 flags;
	__u32 pmu_type;
	__s32 hw_index;
	__u32 extra_reg;
	__u32 pad;
	__aligned_u64 extra_config;
	__aligned_u64 config;
	__aligned_u64 config1;
	__aligned_u64 sample_period;
	__aligned_u64 time_enabled_ns;
	__aligned_u64 time_running_ns;
};

/**
 * enum vpmu_counter_state - the first thing that keeps a counter from counting
 * @VPMU_COUNTER_STATE_DISABLED: its enable bit or fixed-control field is clear
 * @VPMU_COUNTER_STATE_GLOBALLY_DISABLED: its global control bit, or PMCR.E, is
 *	clear
 * @VPMU_COUNTER_STATE_PENDING: KVM programs it before the guest next runs
 * @VPMU_COUNTER_STATE_FILTERED: the VM's event filter denies the event
 * @VPMU_COUNTER_STATE_NO_EVENT: KVM has no running backing event for it
 * @VPMU_COUNTER_STATE_STOLEN: the host has taken the hardware counter
 * @VPMU_COUNTER_STATE_COUNTING: nothing
 * @VPMU_COUNTER_STATE_UNKNOWN: it is enabled, and the snapshot could not see
 *	further
 */
enum vpmu_counter_state {
	VPMU_COUNTER_STATE_DISABLED = 1,
	VPMU_COUNTER_STATE_GLOBALLY_DISABLED = 2,
	VPMU_COUNTER_STATE_PENDING = 3,
	VPMU_COUNTER_STATE_FILTERED = 4,
	VPMU_COUNTER_STATE_NO_EVENT = 5,
	VPMU_COUNTER_STATE_STOLEN = 6,
	VPMU_COUNTER_STATE_COUNTING = 7,
	VPMU_COUNTER_STATE_UNKNOWN = 8,
};

/**
 * enum vpmu_counter_flags - facts about a counter
 * @VPMU_COUNTER_INEXACT: the guest might have read another value
 * @VPMU_COUNTER_FIXED: a fixed counter, or arm64's cycle counter
 * @VPMU_COUNTER_USER: it is set to count in the guest's user mode
 * @VPMU_COUNTER_KERNEL: it is set to count in the guest's kernel mode
 * @VPMU_COUNTER_INTERRUPT: it is set to interrupt when it overflows
 * @VPMU_COUNTER_SOFTWARE: KVM counts it itself (software increment, chain)
 * @VPMU_COUNTER_OTHER_MODE: off in the current nested mode (mediated AMD)
 */
enum vpmu_counter_flags {
	VPMU_COUNTER_INEXACT = 1 << 0,
	VPMU_COUNTER_FIXED = 1 << 1,
	VPMU_COUNTER_USER = 1 << 2,
	VPMU_COUNTER_KERNEL = 1 << 3,
	VPMU_COUNTER_INTERRUPT = 1 << 4,
	VPMU_COUNTER_SOFTWARE = 1 << 5,
	VPMU_COUNTER_OTHER_MODE = 1 << 6,
};

/**
 * struct vpmu_counter - one counter of a snapshot
 * @id: see VPMU_COUNTER_ID_X86_FIXED() and VPMU_COUNTER_ID_ARM64_CYCLES
 * @state: &enum vpmu_counter_state
 * @width: in bits
 * @pad: 0
 * @flags: &enum vpmu_counter_flags
 * @select: the event select, the four bits of fixed control, or PMEVTYPER
 * @value: what the guest would read
 * @event: the backing event
 */
struct vpmu_counter {
	__u8 id;
	__u8 state;
	__u8 width;
	__u8 pad;
	__u32 flags;
	__aligned_u64 select;
	__aligned_u64 value;
	struct vpmu_event event;
};

/**
 * enum vpmu_record_type - what a record tells; skip types that you do not know
 * @VPMU_RECORD_WRITE: a register write
 * @VPMU_RECORD_READ: a register read that was faulted or discarded
 * @VPMU_RECORD_EVENT_CREATED: KVM created a backing event
 * @VPMU_RECORD_EVENT_FAILED: perf refused one
 * @VPMU_RECORD_OVERFLOW: a counter overflowed
 * @VPMU_RECORD_INTERRUPT_DELIVERED: the local APIC accepted the PMI (x86)
 * @VPMU_RECORD_INTERRUPT_LOST: LVTPC was masked or the APIC was off (x86)
 * @VPMU_RECORD_INTERRUPT_RAISED: an overflow raised the interrupt line (arm64)
 * @VPMU_RECORD_INTERRUPT_MASKED: PMINTENSET kept it from doing so (arm64)
 * @VPMU_RECORD_RESET: the vCPU was reset after it had run
 */
enum vpmu_record_type {
	VPMU_RECORD_WRITE = 1,
	VPMU_RECORD_READ = 2,
	VPMU_RECORD_EVENT_CREATED = 3,
	VPMU_RECORD_EVENT_FAILED = 4,
	VPMU_RECORD_OVERFLOW = 5,
	VPMU_RECORD_INTERRUPT_DELIVERED = 6,
	VPMU_RECORD_INTERRUPT_LOST = 7,
	VPMU_RECORD_INTERRUPT_RAISED = 8,
	VPMU_RECORD_INTERRUPT_MASKED = 9,
	VPMU_RECORD_RESET = 10,
};

/**
 * enum vpmu_origin - who made an access
 * @VPMU_ORIGIN_GUEST: the guest
 * @VPMU_ORIGIN_NESTED: a guest of the guest
 * @VPMU_ORIGIN_VMM: the VMM, through an ioctl
 */
enum vpmu_origin {
	VPMU_ORIGIN_GUEST = 0,
	VPMU_ORIGIN_NESTED = 1,
	VPMU_ORIGIN_VMM = 2,
};

/**
 * enum vpmu_outcome - what became of an access
 * @VPMU_OUTCOME_ACCEPTED: it had its architectural effect, which includes sign
 *	extension, truncation to a counter's width and write-one-to-clear
 * @VPMU_OUTCOME_BITS_DROPPED: KVM kept a part of the value, and did not fault
 * @VPMU_OUTCOME_FAULTED: the guest got an exception, or the VMM an error
 * @VPMU_OUTCOME_DISCARDED: it seemed to succeed and had no effect
 * @VPMU_OUTCOME_EMULATED: vpmu_offcore handled it
 * @VPMU_OUTCOME_UNKNOWN: it did not fault, and what was kept cannot be seen
 */
enum vpmu_outcome {
	VPMU_OUTCOME_ACCEPTED = 0,
	VPMU_OUTCOME_BITS_DROPPED = 1,
	VPMU_OUTCOME_FAULTED = 2,
	VPMU_OUTCOME_DISCARDED = 3,
	VPMU_OUTCOME_EMULATED = 4,
	VPMU_OUTCOME_UNKNOWN = 5,
};

/* The length of arrays that &enum vpmu_outcome indexes. */
#define VPMU_NR_OUTCOMES 6

/**
 * struct vpmu_record - one entry of a vCPU's log; what does not apply is 0
 * @seq: counts from 0, for each vCPU
 * @time_ns: when it happened
 * @value: what was written or read
 * @config: attr.config of a backing event
 * @kept: what the register holds after a write, where KVM keeps it
 * @config1: attr.config1 of a backing event
 * @reg: the register; through PMSELR on arm64, the one that it selects
 * @error: the errno, positive, with which perf refused an event
 * @type: &enum vpmu_record_type
 * @origin: &enum vpmu_origin of a write or read
 * @outcome: &enum vpmu_outcome of a write or read
 * @counter: the id of the one counter concerned, or VPMU_COUNTER_ID_NONE
 * @pad: 0
 */
struct vpmu_record {
	__aligned_u64 seq;
	__aligned_u64 time_ns;
	union {
		__aligned_u64 value;
		__aligned_u64 config;
	};
	union {
		__aligned_u64 kept;
		__aligned_u64 config1;
	};
	__u32 reg;
	__s32 error;
	__u8 type;
	__u8 origin;
	__u8 outcome;
	__u8 counter;
	__u32 pad;
};

/**
 * enum vpmu_reg_kind - what a register is for
 * @VPMU_REG_SELECT: an event select, PMEVTYPER or PMCCFILTR
 * @VPMU_REG_COUNTER: a counter's value
 * @VPMU_REG_CONTROL: fixed or global control and status, and the like
 * @VPMU_REG_PEBS: PEBS control, and AMD's IBS
 * @VPMU_REG_LBR: DEBUGCTL and LBR control
 * @VPMU_REG_EXTRA: OFFCORE_RSP, load latency, front end and their successors
 */
enum vpmu_reg_kind {
	VPMU_REG_SELECT = 1,
	VPMU_REG_COUNTER = 2,
	VPMU_REG_CONTROL = 3,
	VPMU_REG_PEBS = 4,
	VPMU_REG_LBR = 5,
	VPMU_REG_EXTRA = 6,
};

/**
 * struct vpmu_access - an access that the totals remember
 * @time_ns: when it was made; if 0, there was none
 * @value: as in &struct vpmu_record
 * @kept: as in &struct vpmu_record
 * @type: VPMU_RECORD_WRITE or VPMU_RECORD_READ
 * @origin: &enum vpmu_origin
 * @outcome: &enum vpmu_outcome
 * @pad: 0
 */
struct vpmu_access {
	__aligned_u64 time_ns;
	__aligned_u64 value;
	__aligned_u64 kept;
	__u8 type;
	__u8 origin;
	__u8 outcome;
	__u8 pad[5];
};

/**
 * struct vpmu_reg_totals - all accesses to one register of a vCPU
 * @reg: the register
 * @kind: &enum vpmu_reg_kind
 * @counter: the id of the counter that it belongs to, or VPMU_COUNTER_ID_NONE
 * @pad: 0
 * @writes: by the guest, for each &enum vpmu_outcome
 * @reads: by the guest, for each outcome
 * @vmm_writes: by the VMM, for each outcome
 * @last_write: the guest's last write
 * @last_refused: the last access that had bits dropped, faulted or was
 *	discarded. The VMM's does not replace the guest's, and a read or a write
 *	of 0 does not replace another write
 * @unset_ns: when the guest wrote this select to ask for interrupts, if neither
 *	it nor the VMM had been seen to set the counter up, and the vCPU had never
 *	been reset (x86)
 * @unset_select: what it wrote then
 */
struct vpmu_reg_totals {
	__u32 reg;
	__u8 kind;
	__u8 counter;
	__u8 pad[2];
	__aligned_u64 writes[VPMU_NR_OUTCOMES];
	__aligned_u64 reads[VPMU_NR_OUTCOMES];
	__aligned_u64 vmm_writes[VPMU_NR_OUTCOMES];
	struct vpmu_access last_write;
	struct vpmu_access last_refused;
	__aligned_u64 unset_ns;
	__aligned_u64 unset_select;
};

/**
 * struct vpmu_counter_totals - the history of one counter
 * @id: as in &struct vpmu_counter
 * @pad: 0
 * @create_error: the errno, positive, of the last refused backing event
 * @create_error_ns: when that was
 * @create_failures: backing events refused
 * @events_created: backing events created
 * @created_ns: when the last one was
 * @overflows: overflows seen
 * @stolen_episodes: times that the host was found to have taken the counter
 * @stolen_ns: when it was last seen taken
 * @overwrites: times that the VMM changed or stopped it while it was enabled
 * @overwritten_ns: when that last happened
 * @overwritten_select: its select just before that
 * @overwritten_value: its value just before that
 */
struct vpmu_counter_totals {
	__u8 id;
	__u8 pad[3];
	__s32 create_error;
	__aligned_u64 create_error_ns;
	__aligned_u64 create_failures;
	__aligned_u64 events_created;
	__aligned_u64 created_ns;
	__aligned_u64 overflows;
	__aligned_u64 stolen_episodes;
	__aligned_u64 stolen_ns;
	__aligned_u64 overwrites;
	__aligned_u64 overwritten_ns;
	__aligned_u64 overwritten_select;
	__aligned_u64 overwritten_value;
};

/**
 * struct vpmu_totals - the history of a vCPU's PMU as a whole
 * @records: records written to the log
 * @interrupts: interrupts delivered or raised
 * @interrupt_ns: when the last one was
 * @interrupts_lost: interrupts lost or masked
 * @interrupt_lost_ns: when the last one was
 * @rdpmc: intercepted RDPMC instructions that succeeded
 * @rdpmc_faults: those that faulted
 * @resets: resets of the vCPU after it had run
 * @reset_ns: when the last one was
 * @rdpmc_counters: the ids of the counters that RDPMC has read, as a mask
 * @rdpmc_fault_ns: when RDPMC last faulted
 * @rdpmc_fault_index: the value of ECX then
 * @pad: 0
 * @undone_counters: those that the VMM enabled and then disabled, with the PMU
 *	on, before the vCPU ran from its start or a reset (arm64)
 * @undone_ns: when it did
 */
struct vpmu_totals {
	__aligned_u64 records;
	__aligned_u64 interrupts;
	__aligned_u64 interrupt_ns;
	__aligned_u64 interrupts_lost;
	__aligned_u64 interrupt_lost_ns;
	__aligned_u64 rdpmc;
	__aligned_u64 rdpmc_faults;
	__aligned_u64 resets;
	__aligned_u64 reset_ns;
	__aligned_u64 rdpmc_counters;
	__aligned_u64 rdpmc_fault_ns;
	__u32 rdpmc_fault_index;
	__u32 pad;
	__aligned_u64 undone_counters;
	__aligned_u64 undone_ns;
};

/**
 * enum vpmu_msr_family - what tools measure with an MSR outside the core's PMU
 * @VPMU_MSR_FAMILY_OTHER: nothing that we know of
 * @VPMU_MSR_FAMILY_UNCORE: events of the caches, fabric and memory controllers
 * @VPMU_MSR_FAMILY_RAPL: energy
 * @VPMU_MSR_FAMILY_APERF: the clock rate, with APERF, MPERF and their kin
 * @VPMU_MSR_FAMILY_CSTATE: time in sleep states
 * @VPMU_MSR_FAMILY_THERMAL: temperature
 * @VPMU_MSR_FAMILY_RDT: cache occupancy and memory bandwidth
 * @VPMU_MSR_FAMILY_TRACE: Intel's Processor Trace
 */
enum vpmu_msr_family {
	VPMU_MSR_FAMILY_OTHER = 0,
	VPMU_MSR_FAMILY_UNCORE = 1,
	VPMU_MSR_FAMILY_RAPL = 2,
	VPMU_MSR_FAMILY_APERF = 3,
	VPMU_MSR_FAMILY_CSTATE = 4,
	VPMU_MSR_FAMILY_THERMAL = 5,
	VPMU_MSR_FAMILY_RDT = 6,
	VPMU_MSR_FAMILY_TRACE = 7,
};

/**
 * struct vpmu_refusal - an MSR outside the PMU that the guest was refused
 * @reg: the MSR
 * @family: &enum vpmu_msr_family
 * @outcome: of the last access: VPMU_OUTCOME_FAULTED, or VPMU_OUTCOME_DISCARDED
 *	for a read of 0 from an MSR that has a family
 * @pad: 0
 * @reads: refused reads
 * @writes: refused writes
 * @first_ns: when the first was
 * @last_ns: when the last was
 */
struct vpmu_refusal {
	__u32 reg;
	__u8 family;
	__u8 outcome;
	__u8 pad[2];
	__aligned_u64 reads;
	__aligned_u64 writes;
	__aligned_u64 first_ns;
	__aligned_u64 last_ns;
};

/**
 * enum vpmu_history_flags - facts about an event of the guest's
 * @VPMU_HISTORY_USER: it counts in the guest's user mode
 * @VPMU_HISTORY_KERNEL: it counts in the guest's kernel mode
 * @VPMU_HISTORY_POOLED: this is the sum of the events that there was no room
 *	for, and has no config
 * @VPMU_HISTORY_ENABLED: the guest has it enabled now
 * @VPMU_HISTORY_HIDDEN: the guest starts, stops and writes its counters unseen,
 *	as with a mediated vPMU. Times, the count, overflows and interrupts are
 *	unknown, and 0 here. Its losses are real, and their amounts estimates
 */
enum vpmu_history_flags {
	VPMU_HISTORY_USER = 1 << 0,
	VPMU_HISTORY_KERNEL = 1 << 1,
	VPMU_HISTORY_POOLED = 1 << 2,
	VPMU_HISTORY_ENABLED = 1 << 3,
	VPMU_HISTORY_HIDDEN = 1 << 4,
};

/**
 * struct vpmu_event_history - one event of a vCPU, on whichever counters
 * @config: the select without its ring, enable and interrupt bits. A fixed
 *	counter has the code of its event; for x86's third and fourth, perf's
 * @config1: what the guest asked for in the event's extra register
 * @flags: &enum vpmu_history_flags
 * @pad: 0
 * @counters: the ids of the counters that it has been on, as a mask
 * @first_ns: when the guest first ran with it enabled
 * @last_ns: when it last did
 * @enabled_ns: the vCPU's running time with the event enabled by the guest
 * @running_ns: the part of that in which it was counted
 * @counted: how far it advanced the guest's counters
 * @overflows: overflows that KVM signalled
 * @interrupts: those for which the guest had asked for an interrupt
 */
struct vpmu_event_history {
	__aligned_u64 config;
	__aligned_u64 config1;
	__u32 flags;
	__u32 pad;
	__aligned_u64 counters;
	__aligned_u64 first_ns;
	__aligned_u64 last_ns;
	__aligned_u64 enabled_ns;
	__aligned_u64 running_ns;
	__aligned_u64 counted;
	__aligned_u64 overflows;
	__aligned_u64 interrupts;
};

/**
 * enum vpmu_cause - why a guest's counter did not do what hardware does
 * @VPMU_CAUSE_UNKNOWN: KVM had no running backing event, for no reason seen
 * @VPMU_CAUSE_STOLEN: the host had taken the hardware counter
 * @VPMU_CAUSE_FILTERED: the VM's event filter denied the event
 * @VPMU_CAUSE_REFUSED: perf had refused the backing event
 * @VPMU_CAUSE_OTHER_THREAD: the backing event belonged to another thread
 * @VPMU_CAUSE_VMM_STOPPED: the VMM had disabled the counter or changed its event
 * @VPMU_CAUSE_WRONG_CORE: the vCPU ran on a kind of core that its PMU is not on
 * @VPMU_CAUSE_USER_EXCLUDED: the hardware was left not counting in user mode
 * @VPMU_CAUSE_VMM_ALTERED: the VMM changed the value, and the guest used it
 * @VPMU_CAUSE_FOREIGN: it counted while it was off, or its vCPU not running
 * @VPMU_CAUSE_WRONG_RING: it counted in a mode that it excludes
 * @VPMU_CAUSE_OVERFLOW_MISSED: it wrapped, and the overflow was late or absent
 * @VPMU_CAUSE_OVERFLOW_FALSE: it overflowed without a wrap
 */
enum vpmu_cause {
	VPMU_CAUSE_UNKNOWN = 1,
	VPMU_CAUSE_STOLEN = 2,
	VPMU_CAUSE_FILTERED = 3,
	VPMU_CAUSE_REFUSED = 4,
	VPMU_CAUSE_OTHER_THREAD = 5,
	VPMU_CAUSE_VMM_STOPPED = 6,
	VPMU_CAUSE_WRONG_CORE = 7,
	VPMU_CAUSE_USER_EXCLUDED = 8,
	VPMU_CAUSE_VMM_ALTERED = 9,
	VPMU_CAUSE_FOREIGN = 10,
	VPMU_CAUSE_WRONG_RING = 11,
	VPMU_CAUSE_OVERFLOW_MISSED = 12,
	VPMU_CAUSE_OVERFLOW_FALSE = 13,
};

/**
 * enum vpmu_unit - what the amount of a loss is in
 * @VPMU_UNIT_NS: the vCPU's running time; a part of enabled_ns - running_ns
 * @VPMU_UNIT_EVENTS: counts, lost or gained
 * @VPMU_UNIT_OVERFLOWS: overflows
 */
enum vpmu_unit {
	VPMU_UNIT_NS = 1,
	VPMU_UNIT_EVENTS = 2,
	VPMU_UNIT_OVERFLOWS = 3,
};

/**
 * enum vpmu_loss_flags - how a loss came about, in any of its episodes
 * @VPMU_LOSS_ONGOING: the event is enabled, and was losing when last seen
 * @VPMU_LOSS_GAINED: a count became too high
 * @VPMU_LOSS_INTERRUPT: the overflow was to interrupt
 * @VPMU_LOSS_CARRY: the overflow carries into a chained counter (arm64)
 * @VPMU_LOSS_AFTER_WRITE: the guest had written the counter while it ran
 * @VPMU_LOSS_AFTER_OVERFLOW: it had overflowed since the guest wrote it
 * @VPMU_LOSS_EMULATED: an instruction that KVM emulated caused the overflow
 * @VPMU_LOSS_NO_PERIOD: its backing event had no sample period
 * @VPMU_LOSS_SHORT: it has 64 bits, and was to overflow at 32 (arm64)
 * @VPMU_LOSS_RESIZED: that width had changed since the guest wrote it (arm64)
 * @VPMU_LOSS_LEFT_RUNNING: the VMM had stopped it in a way that left its backing
 *	event running, where the guest could not pause it (arm64)
 */
enum vpmu_loss_flags {
	VPMU_LOSS_ONGOING = 1 << 0,
	VPMU_LOSS_GAINED = 1 << 1,
	VPMU_LOSS_INTERRUPT = 1 << 2,
	VPMU_LOSS_CARRY = 1 << 3,
	VPMU_LOSS_AFTER_WRITE = 1 << 4,
	VPMU_LOSS_AFTER_OVERFLOW = 1 << 5,
	VPMU_LOSS_EMULATED = 1 << 6,
	VPMU_LOSS_NO_PERIOD = 1 << 7,
	VPMU_LOSS_SHORT = 1 << 8,
	VPMU_LOSS_RESIZED = 1 << 9,
	VPMU_LOSS_LEFT_RUNNING = 1 << 10,
};

/**
 * struct vpmu_loss - what one event lost or gained for one cause
 * @event: the index of its &struct vpmu_event_history in the same answer. When
 *	there is no room, a loss is given to the pool instead
 * @cause: &enum vpmu_cause
 * @unit: &enum vpmu_unit
 * @flags: &enum vpmu_loss_flags
 * @amount: how much, in all
 * @episodes: how often it began
 * @first_ns: when it first did
 * @last_ns: when it was last seen
 */
struct vpmu_loss {
	__u16 event;
	__u8 cause;
	__u8 unit;
	__u32 flags;
	__aligned_u64 amount;
	__aligned_u64 episodes;
	__aligned_u64 first_ns;
	__aligned_u64 last_ns;
};

/**
 * enum vpmu_holder_kind - whose a pinned event of the host's is
 * @VPMU_HOLDER_PROCESS: a process's
 * @VPMU_HOLDER_KERNEL: the kernel's, as the NMI watchdog's is
 * @VPMU_HOLDER_GUEST: KVM's, for another vCPU that has run on the same thread
 */
enum vpmu_holder_kind {
	VPMU_HOLDER_PROCESS = 1,
	VPMU_HOLDER_KERNEL = 2,
	VPMU_HOLDER_GUEST = 3,
};

/**
 * struct vpmu_holder - who held hardware counters when a vCPU lost one
 * @kind: &enum vpmu_holder_kind
 * @pid: the process; 0 unless the caller is in the initial pid namespace
 * @last_ns: when that last happened
 * @comm: its command name; any bytes, then NUL
 */
struct vpmu_holder {
	__u32 kind;
	__s32 pid;
	__aligned_u64 last_ns;
	char comm[16];
};

/**
 * enum vpmu_filter_action - what an event filter does with the events it lists
 * @VPMU_FILTER_NONE: the VM has no filter
 * @VPMU_FILTER_ALLOW: only these count
 * @VPMU_FILTER_DENY: all but these count
 * @VPMU_FILTER_UNREADABLE: there is a filter, but this kernel keeps it private,
 *	the VMM is changing it, or the VM is dead or unreachable
 */
enum vpmu_filter_action {
	VPMU_FILTER_NONE = 0,
	VPMU_FILTER_ALLOW = 1,
	VPMU_FILTER_DENY = 2,
	VPMU_FILTER_UNREADABLE = 3,
};

/**
 * struct vpmu_filter - a VM's event filter
 * @action: &enum vpmu_filter_action
 * @fixed_counters: the fixed counters that it lists, as a mask (Intel)
 */
struct vpmu_filter {
	__u32 action;
	__u32 fixed_counters;
};

/**
 * struct vpmu_filter_entry - events that a filter lists
 * @mask: the bits of a select that are compared
 * @first: the entry matches if @first <= (select & @mask) <= @last
 * @last: see @first
 * @exclude: if 1, a match keeps the event off the list, whatever else matches
 * @pad: 0
 */
struct vpmu_filter_entry {
	__aligned_u64 mask;
	__aligned_u64 first;
	__aligned_u64 last;
	__u32 exclude;
	__u32 pad;
};

/**
 * struct vpmu_array - where the module puts results of one type
 * @addr: the caller's buffer, of @capacity times @stride bytes
 * @capacity: elements that fit; 0 only asks for @count
 * @stride: the size of the caller's element, a multiple of 8 from 8 to 4096.
 *	The module cuts its own element to that, or fills the rest with 0
 * @count: out: elements that exist; the first @capacity of them were written
 * @pad: must be 0
 */
struct vpmu_array {
	__aligned_u64 addr;
	__u32 capacity;
	__u32 stride;
	__u32 count;
	__u32 pad;
};

/* For VPMU_GET_SNAPSHOT: neither interrupt the vCPU nor wait for it. */
#define VPMU_REQUEST_NO_IPI (1 << 0)
/*
 * For VPMU_GET_SNAPSHOT: do not wait for the vCPU. If the method comes back as
 * VPMU_METHOD_UNSYNCED, the vCPU takes a snapshot when it next enters the guest.
 * To fetch that, ask again with a cursor that is no later than this request.
 */
#define VPMU_REQUEST_NO_WAIT (1 << 1)

/**
 * struct vpmu_request - the argument of every ioctl
 * @size: sizeof(struct vpmu_request); a longer one must end in zeros
 * @flags: VPMU_REQUEST_NO_IPI, VPMU_REQUEST_NO_WAIT or 0
 * @vm_id: the VM
 * @vcpu_id: the vCPU
 * @pad: must be 0
 * @cursor: in: the first sequence number wanted; out: the next one to ask for.
 *	With VPMU_REQUEST_NO_WAIT: the time of the oldest snapshot that will do
 * @lost: out: records from @cursor on that were overwritten and so skipped
 * @out: the results
 *
 * Fields and arrays that an ioctl does not use must be 0.
 */
struct vpmu_request {
	__u32 size;
	__u32 flags;
	__aligned_u64 vm_id;
	__u32 vcpu_id;
	__u32 pad;
	__aligned_u64 cursor;
	__aligned_u64 lost;
	struct vpmu_array out[3];
};

#define VPMU_IOCTL_TYPE 0xb9

/* out[0]: one vpmu_status */
#define VPMU_GET_STATUS _IO(VPMU_IOCTL_TYPE, 0xe0)
/* out[0]: vpmu_vm_info, by rising id */
#define VPMU_LIST_VMS _IO(VPMU_IOCTL_TYPE, 0xe1)
/* vm_id; out[0]: vpmu_vcpu_info, in order of creation */
#define VPMU_LIST_VCPUS _IO(VPMU_IOCTL_TYPE, 0xe2)
/* vm_id; out[0]: one vpmu_filter; out[1]: vpmu_filter_entry */
#define VPMU_GET_FILTER _IO(VPMU_IOCTL_TYPE, 0xe3)
/* vm_id, vcpu_id, flags; out[0]: one vpmu_pmu; out[1]: vpmu_counter */
#define VPMU_GET_SNAPSHOT _IO(VPMU_IOCTL_TYPE, 0xe4)
/*
 * vm_id, vcpu_id; out[0]: one vpmu_totals; out[1]: vpmu_counter_totals of the
 * counters that have a history; out[2]: vpmu_reg_totals of the registers that
 * were accessed
 */
#define VPMU_GET_TOTALS _IO(VPMU_IOCTL_TYPE, 0xe5)
/*
 * vm_id, vcpu_id, cursor; out[0]: vpmu_record, without a gap. Here count is the
 * number written, and the cursor advances by count + lost.
 */
#define VPMU_READ_LOG _IO(VPMU_IOCTL_TYPE, 0xe6)
/*
 * vm_id, vcpu_id; out[0]: vpmu_event_history; out[1]: vpmu_loss; out[2]:
 * vpmu_holder. They are at most a timer tick old, and a snapshot brings them up
 * to date. EOPNOTSUPP if a hook that they need is missing.
 */
#define VPMU_GET_HISTORY _IO(VPMU_IOCTL_TYPE, 0xe7)
/*
 * vm_id, vcpu_id; out[0]: vpmu_refusal. Of more than 32, those that have a family
 * are kept, and then the latest.
 */
#define VPMU_GET_REFUSALS _IO(VPMU_IOCTL_TYPE, 0xe8)
/* vm_id; out[0]: one vpmu_cmdline */
#define VPMU_GET_CMDLINE _IO(VPMU_IOCTL_TYPE, 0xe9)

/*
 * poll() reports POLLIN once a log or the set of VMs and vCPUs has changed
 * since the last read(), or since open(). read() of 8 bytes clears that, never
 * blocks, and gives vpmu_status.generation. So: read(), empty the logs, poll().
 *
 * Errors: EPERM without CAP_PERFMON or CAP_SYS_ADMIN; ENOENT for an unknown VM
 * or vCPU; EINVAL for a bad size, flag, padding, stride or unused field, or a
 * cursor in the future; E2BIG for a longer request with more in it; EFAULT;
 * ENOMEM; ENOTTY for an unknown ioctl.
 */

#endif /* _UAPI_LINUX_VPMU_H */
