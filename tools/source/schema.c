// SPDX-License-Identifier: GPL-2.0
/*
 * Changing or removing a key here takes a new CAPTURE_FORMAT. A new key is
 * marked ADDED, or no older capture would open.
 */
#include "source/schema_table.h"

/* clang-format off */
#define THIS struct pmu_file
static const struct member pmu_file_schema[] = {
	TEXT(name),
	TEXT(text),
	{}
};
#undef THIS

#define THIS struct core_pmu
static const struct member core_pmu_schema[] = {
	TEXT(name),
	NUMBER(type),
	TEXT(cpus),
	NUMBER(family, ADDED),
	NUMBER(model, ADDED),
	ARRAY("events", events, nr_events, pmu_file_schema, ADDED),
	ARRAY("formats", formats, nr_formats, pmu_file_schema, ADDED),
	{}
};
#undef THIS

#define THIS struct perf_holder
static const struct member holder_schema[] = {
	SIGNED(pid),
	TEXT(comm),
	NUMBER(nr_events),
	{}
};
#undef THIS

#define THIS struct host
const struct member host_schema[] = {
	TEXT(arch),
	TEXT(kernel),
	ENUM(vendor, host_vendor_names),
	TEXT(cpu_name),
	NUMBER(family),
	NUMBER(model),
	NUMBER(stepping),
	NUMBER(nr_cpus),
	BOOL(hybrid),
	BOOL(has_kvm),
	SETTING(hypervisor),
	SETTING(enable_pmu),
	SETTING(ignore_msrs),
	SETTING(enable_mediated_pmu),
	SETTING(nmi_watchdog),
	SETTING(perf_event_max_sample_rate),
	SIGNED(perf_event_paranoid),
	BOOL(offcore_loaded),
	TEXT(offcore_vms),
	ARRAY("pmus", pmus, nr_pmus, core_pmu_schema),
	ARRAY("holders", holders, nr_holders, holder_schema),
	{}
};
#undef THIS

#define THIS struct vpmu_status
const struct member status_schema[] = {
	NUMBER(abi_version),
	ENUM(vendor, vendor_names),
	FLAGS(flags, status_flag_names),
	NUMBER(log_records),
	FLAGS(hooks, hook_names),
	FLAGS(missing_hooks, hook_names),
	NUMBER(time_ns),
	NUMBER(loaded_ns),
	NUMBER(disarmed_ns),
	NUMBER(missed_probes),
	NUMBER(missed_vcpus),
	NUMBER(generation),
	{}
};
#undef THIS

#define THIS struct vpmu_pmu
static const struct member pmu_schema[] = {
	NUMBER(time_ns),
	NUMBER(exits),
	ENUM(method, method_names),
	FLAGS(flags, pmu_flag_names),
	FLAGS(unseen, unseen_names),
	SIGNED(tid),
	{ "cpu_vendor", MEMBER_ENUM, AT(cpu_vendor), .names = vendor_names,
	  .nullable = true },
	HEX(cpu_model),
	NUMBER(host_pmu_type),
	NUMBER(version),
	NUMBER(nr_general),
	NUMBER(nr_fixed),
	HEX(control),
	HEX(global_ctrl),
	HEX(global_status),
	HEX(interrupt_enable),
	HEX(user_enable),
	HEX(select_reserved),
	HEX(control_reserved),
	HEX(global_ctrl_reserved),
	HEX(global_status_reserved),
	HEX(pebs_reserved),
	HEX(perf_capabilities),
	HEX(pebs_enable),
	HEX(pebs_cross_mapped),
	HEX(available_events),
	{}
};
#undef THIS

#define THIS struct vpmu_event
static const struct member event_schema[] = {
	ENUM(state, event_state_names),
	FLAGS(flags, event_flag_names),
	NUMBER(pmu_type),
	OR_NULL(MEMBER_SIGNED, hw_index, -1),
	HEX(config),
	HEX(config1),
	HEX(extra_reg),
	HEX(extra_config),
	NUMBER(sample_period),
	NUMBER(time_enabled_ns),
	NUMBER(time_running_ns),
	{}
};
#undef THIS

#define THIS struct vpmu_counter
static const struct member counter_schema[] = {
	NUMBER(id),
	ENUM(state, counter_state_names),
	HEX(select),
	NUMBER(value),
	NUMBER(width),
	FLAGS(flags, counter_flag_names),
	OBJECT_OR_NULL(event, event_schema),
	{}
};
#undef THIS

#define THIS struct vpmu_totals
static const struct member totals_schema[] = {
	NUMBER(records),
	NUMBER(interrupts),
	NUMBER(interrupt_ns),
	NUMBER(interrupts_lost),
	NUMBER(interrupt_lost_ns),
	NUMBER(rdpmc),
	NUMBER(rdpmc_faults),
	HEX(rdpmc_counters, ADDED),
	NUMBER(rdpmc_fault_ns, ADDED),
	HEX(rdpmc_fault_index, ADDED),
	NUMBER(resets),
	NUMBER(reset_ns),
	HEX(undone_counters, ADDED),
	NUMBER(undone_ns, ADDED),
	{}
};
#undef THIS

#define THIS struct vpmu_counter_totals
static const struct member counter_totals_schema[] = {
	NUMBER(id),
	SIGNED(create_error),
	NUMBER(create_error_ns),
	NUMBER(create_failures),
	NUMBER(events_created),
	NUMBER(created_ns),
	NUMBER(overflows),
	NUMBER(stolen_episodes),
	NUMBER(stolen_ns),
	NUMBER(overwrites),
	NUMBER(overwritten_ns),
	HEX(overwritten_select),
	NUMBER(overwritten_value),
	{}
};
#undef THIS

#define THIS struct vpmu_access
static const struct member access_schema[] = {
	NUMBER(time_ns),
	ENUM(type, record_type_names),
	ENUM(origin, origin_names),
	HEX(value),
	HEX(kept),
	ENUM(outcome, outcome_names),
	{}
};
#undef THIS

#define THIS struct vpmu_reg_totals
static const struct member reg_schema[] = {
	HEX(reg),
	ENUM(kind, reg_kind_names),
	COUNTER(counter),
	OUTCOMES(writes),
	OUTCOMES(reads),
	OUTCOMES(vmm_writes),
	OBJECT_OR_NULL(last_write, access_schema),
	OBJECT_OR_NULL(last_refused, access_schema),
	NUMBER(unset_ns, ADDED),
	HEX(unset_select, ADDED),
	{}
};
#undef THIS

#define THIS struct vpmu_refusal
static const struct member refusal_schema[] = {
	HEX(reg),
	ENUM(family, msr_family_names),
	ENUM(outcome, outcome_names),
	NUMBER(reads),
	NUMBER(writes),
	NUMBER(first_ns),
	NUMBER(last_ns),
	{}
};
#undef THIS

#define THIS struct vpmu_record
static const struct member access_record_schema[] = {
	ENUM(origin, origin_names),
	HEX(reg),
	HEX(value),
	HEX(kept),
	ENUM(outcome, outcome_names),
	{}
};

static const struct member event_record_schema[] = {
	{ "config", MEMBER_HEX, AT(value) },
	HEX(config1),
	SIGNED(error),
	{}
};

static const struct member *record_variant(const void *record)
{
	if (record_is_access(record))
		return access_record_schema;
	return record_is_event(record) ? event_record_schema : NULL;
}

const struct member record_schema[] = {
	NUMBER(seq),
	NUMBER(time_ns),
	ENUM(type, record_type_names),
	COUNTER(counter),
	{ "", MEMBER_VARIANT, .variant = record_variant },
	{}
};
#undef THIS

#define THIS struct vpmu_event_history
static const struct member event_history_schema[] = {
	HEX(config),
	HEX(config1),
	FLAGS(flags, history_flag_names),
	HEX(counters),
	NUMBER(first_ns),
	NUMBER(last_ns),
	NUMBER(enabled_ns),
	NUMBER(running_ns),
	NUMBER(counted),
	NUMBER(overflows),
	NUMBER(interrupts),
	{}
};
#undef THIS

#define THIS struct vpmu_loss
static const struct member loss_schema[] = {
	NUMBER(event),
	ENUM(cause, cause_names),
	NUMBER(amount),
	ENUM(unit, unit_names),
	FLAGS(flags, loss_flag_names),
	NUMBER(episodes),
	NUMBER(first_ns),
	NUMBER(last_ns),
	{}
};
#undef THIS

#define THIS struct vpmu_holder
static const struct member thief_schema[] = {
	ENUM(kind, holder_kind_names),
	SIGNED(pid),
	TEXT(comm),
	NUMBER(last_ns),
	{}
};
#undef THIS

#define THIS struct vpmu_vcpu_info
static const struct member vcpu_info_schema[] = {
	NUMBER(id),
	NUMBER(index, ADDED),
	SIGNED(tid),
	NUMBER(watched_ns),
	NUMBER(records),
	{}
};
#undef THIS

#define THIS struct vcpu
static const struct member vcpu_schema[] = {
	INLINE(info, vcpu_info_schema),
	TEXT(affinity),
	OBJECT(pmu, pmu_schema),
	ARRAY("counters", counters, nr_counters, counter_schema),
	OBJECT(totals, totals_schema),
	ARRAY("counter_totals", counter_totals, nr_counter_totals, counter_totals_schema),
	ARRAY("reg_totals", regs, nr_regs, reg_schema),
	ARRAY("refusals", refusals, nr_refusals, refusal_schema, ADDED),
	NUMBER(rdpmc_per_sec, ADDED),
	BOOL(has_history, ADDED),
	ARRAY("events", events, nr_events, event_history_schema, ADDED),
	ARRAY("losses", losses, nr_losses, loss_schema, ADDED),
	ARRAY("holders", holders, nr_holders, thief_schema, ADDED),
	ARRAY("log", log, nr_records, record_schema),
	{}
};
#undef THIS

#define THIS struct vpmu_filter_entry
static const struct member filter_entry_schema[] = {
	HEX(mask),
	HEX(first),
	HEX(last),
	BOOL(exclude),
	{}
};
#undef THIS

#define THIS struct vpmu_filter
static const struct member filter_schema[] = {
	ENUM(action, filter_action_names),
	HEX(fixed_counters),
	{}
};
#undef THIS

#define THIS struct vmm_process
static const struct member process_schema[] = {
	TEXT(name),
	SIGNED(pid),
	OR_NULL(MEMBER_SIGNED, container_pid, 0),
	ENUM(vmm, vmm_names),
	TEXT(comm),
	TEXT(uuid),
	ENUM(manager, manager_names, ADDED),
	TEXT(alias, ADDED),
	BOOL(restored, ADDED),
	BOOL(pmu_off, ADDED),
	{}
};
#undef THIS

#define THIS struct vpmu_vm_info
static const struct member vm_id_schema[] = {
	NUMBER(id),
	{}
};

static const struct member vm_info_schema[] = {
	FLAGS(flags, vm_flag_names),
	NUMBER(nr_vcpus),
	NUMBER(watched_ns),
	NUMBER(died_ns),
	{}
};
#undef THIS

#define THIS struct vm
const struct member vm_summary_schema[] = {
	INLINE(info, vm_id_schema),
	INLINE(process, process_schema),
	INLINE(info, vm_info_schema),
	{}
};

const struct member vm_schema[] = {
	{ "", MEMBER_INLINE, .members = vm_summary_schema },
	OBJECT(filter, filter_schema),
	ARRAY("filter_entries", filter_entries, nr_filter_entries,
	      filter_entry_schema),
	ARRAY("vcpus", vcpus, nr_vcpus, vcpu_schema),
	{}
};
#undef THIS

#define THIS struct model
const struct member model_schema[] = {
	NUMBER(time_ns),
	NUMBER(unix_time),
	NUMBER(clock_offset_us, ADDED),
	OBJECT(host, host_schema),
	ENUM(module, module_state_names),
	OBJECT_OR_NULL(status, status_schema),
	ARRAY("vms", vms, nr_vms, vm_schema),
	{}
};
#undef THIS
/* clang-format on */
