/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A host and its VMs at one moment, from the module or from a capture. It holds
 * the structs of the uapi as they came, so a value may be one that we have no
 * name for. Arrays and strings belong to the model.
 */
#ifndef VPMU_MODEL_MODEL_H
#define VPMU_MODEL_MODEL_H

#include <linux/vpmu.h>

#include "arch/registers.h"
#include "model/field.h"
#include "model/host.h"

struct vcpu {
	/* If a capture lacks the index, the id stands in for it. */
	struct vpmu_vcpu_info info;
	char affinity[CPU_LIST_SIZE]; /* of its thread */

	struct vpmu_pmu pmu;
	struct vpmu_counter *counters;
	size_t nr_counters;

	struct vpmu_totals totals;
	struct vpmu_counter_totals *counter_totals;
	size_t nr_counter_totals;
	struct vpmu_reg_totals *regs;
	size_t nr_regs;
	struct vpmu_refusal *refusals; /* by rising MSR */
	size_t nr_refusals;
	u64 rdpmc_per_sec; /* of late; measured only with the logs, else 0 */

	/* Not so in an older capture, or if the module lacks a hook for it. */
	bool has_history;
	struct vpmu_event_history *events;
	size_t nr_events;
	struct vpmu_loss
		*losses; /* a capture's may name an event that is not there */
	size_t nr_losses;
	struct vpmu_holder *holders;
	size_t nr_holders;

	struct vpmu_record *log; /* oldest first */
	size_t nr_records;
	u64 log_cursor; /* the seq asked for; those up to log[0] were lost */
};

enum log_end {
	LOG_OPEN,
	LOG_COMPLETE, /* the VM is dead, and these are its last records */
	LOG_FORGOTTEN, /* the module dropped them before they were read */
};

struct vm {
	struct vpmu_vm_info info;
	struct vmm_process process;

	struct vpmu_filter filter;
	struct vpmu_filter_entry *filter_entries;
	size_t nr_filter_entries;

	struct vcpu *vcpus; /* by rising id */
	size_t nr_vcpus;
	enum log_end log_end;
};

enum module_state {
	MODULE_LOADED,
	MODULE_ABSENT,
	MODULE_DENIED, /* loaded, but we may not use it */
};

struct model {
	u64 time_ns; /* "now", on the clock of every other time in here */
	u64 unix_time; /* the same moment, in seconds */
	u64 clock_offset_us; /* see model_unix_ns(); 0 in an older capture */
	struct host host;
	/* Unless it is loaded, status is 0 and a VM has only its process. */
	u32 module; /* enum module_state */
	int device_error; /* the -errno behind that; 0 in a capture */
	struct vpmu_status status;
	struct vm *vms; /* by rising id */
	size_t nr_vms;
	bool dead_left_out; /* by model_select(), as none was asked for */
	struct field_set unknown; /* see model_knows() */
};

/*
 * Whether @member of every @type in the model holds a fact, as in
 * model_knows(model, struct vpmu_totals, resets). It does not if the model is
 * from a capture whose writer lacked the key; the member is then zeroed, and
 * must not be shown or judged. That goes for all that is inside it, too.
 */
#define model_knows(model, type, member) \
	(!field_set_has(&(model)->unknown, FIELD_NAME(type, member)))

static inline bool model_knows_indexes(const struct model *model)
{
	return model_knows(model, struct vpmu_vcpu_info, index);
}

/* Declares @item, a pointer to each of the @count elements of @array. */
#define for_each(item, array, count)           \
	for (typeof(*(array)) *item = (array); \
	     item && item < (array) + (count); item++)
#define for_each_vm(vm, model) for_each(vm, (model)->vms, (model)->nr_vms)
#define for_each_vcpu(vcpu, vm) for_each(vcpu, (vm)->vcpus, (vm)->nr_vcpus)
#define for_each_counter(counter, vcpu) \
	for_each(counter, (vcpu)->counters, (vcpu)->nr_counters)
#define for_each_reg(reg, vcpu) for_each(reg, (vcpu)->regs, (vcpu)->nr_regs)

/* The PMU that KVM emulates, or without the module the host's. Never NULL. */
const struct arch *model_arch(const struct model *model);

/* These return NULL if there is no such thing. */
const struct vm *model_vm(const struct model *model, u64 id);
const struct vcpu *vm_vcpu(const struct vm *vm, u32 id);
const struct vpmu_counter *vcpu_counter(const struct vcpu *vcpu, u8 id);
const struct vpmu_counter_totals *vcpu_counter_totals(const struct vcpu *vcpu,
						      u8 id);
const struct vpmu_reg_totals *vcpu_reg(const struct vcpu *vcpu, u32 reg);

/* The guest's number for the vCPU with that id, which is what text shows. */
u32 vm_vcpu_index(const struct vm *vm, u32 id);

static inline bool vm_is_dead(const struct vm *vm)
{
	return vm->info.flags & VPMU_VM_DEAD;
}

/* Whether the module has only what it last saw of the VM. */
static inline bool vm_is_out_of_reach(const struct vm *vm)
{
	return vm->info.flags & (VPMU_VM_DEAD | VPMU_VM_UNREACHABLE);
}

static inline bool record_is_access(const struct vpmu_record *record)
{
	return record->type == VPMU_RECORD_WRITE ||
	       record->type == VPMU_RECORD_READ;
}

static inline bool record_is_event(const struct vpmu_record *record)
{
	return record->type == VPMU_RECORD_EVENT_CREATED ||
	       record->type == VPMU_RECORD_EVENT_FAILED;
}

/* Whether the guest has switched it on, both by itself and globally. */
bool counter_is_enabled(const struct vpmu_counter *counter);

/* Whether it is set to interrupt, and is near its overflow. */
bool counter_interrupts_soon(const struct vpmu_counter *counter);

/* The guest's last write to its value, through any alias; or zeros. */
struct vpmu_access counter_last_write(const struct vcpu *vcpu, u8 id);
/* Of the counter's registers of one kind, the one that the guest wrote last. */
const struct vpmu_reg_totals *counter_last_reg(const struct vcpu *vcpu, u8 id,
					       enum vpmu_reg_kind kind);

/* The bits that its value has. */
u64 counter_mask(const struct vpmu_counter *counter);

/* The sum of an array that enum vpmu_outcome indexes. */
u64 sum_outcomes(const u64 counts[VPMU_NR_OUTCOMES]);

/* The guest's intercepted PMU accesses so far; each was a VM exit. */
u64 vcpu_pmu_exits(const struct vcpu *vcpu);

/* Whether the host has taken a counter, and no history says who held it. */
bool model_has_stolen_counter(const struct model *model);

/* How long before the model's "now" @time_ns was; 0 if it was later. */
u64 model_age(const struct model *model, u64 time_ns);

/* No sampler has such a period. Linux counts with one of 2^31 - 1 or more. */
#define LONG_PERIOD BIT_ULL(30)

/* What a guest does with its PMU. A VM has the greatest of its vCPUs'. */
enum activity {
	ACTIVITY_ABSENT,
	ACTIVITY_IDLE,
	ACTIVITY_UNKNOWN, /* the module never got a snapshot */
	ACTIVITY_COUNTING,
	ACTIVITY_SAMPLING,
};

/* False if the module has never reached the vCPU, as in a hidden VM. */
static inline bool vcpu_has_snapshot(const struct vcpu *vcpu)
{
	return vcpu->pmu.time_ns || (vcpu->pmu.flags & VPMU_PMU_PRESENT);
}

enum activity vcpu_activity(const struct vcpu *vcpu);
enum activity vm_activity(const struct vm *vm);
const char *activity_name(enum activity activity);

/* That name, or "dead". */
const char *vm_activity_name(const struct vm *vm);

/* Orders vCPUs, or their infos, by id. */
int vcpu_compare(const void *a, const void *b);

void vcpu_free(struct vcpu *vcpu);
void vm_free(struct vm *vm);
void model_free(struct model *model);

#endif
