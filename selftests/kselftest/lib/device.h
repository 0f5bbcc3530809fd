/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A client of /dev/vpmu. Functions that end in _of take the module's ids, and
 * so also reach dead VMs and those of other processes.
 */
#ifndef SELFTEST_DEVICE_H
#define SELFTEST_DEVICE_H

#include <linux/vpmu.h>

#include "vm.h"

#define VPMU_DEVICE "/dev/vpmu"
#define MAX_COUNTERS 40
#define MAX_REGS 128

/* The module remembers this many dead VMs. */
#define DEAD_VMS_KEPT 8 /* of one user */
#define MAX_DEAD_VMS 32

#define ESSENTIAL_HOOKS                                                   \
	(BIT_ULL(VPMU_HOOK_VCPU_CREATE) | BIT_ULL(VPMU_HOOK_VM_DESTROY) | \
	 BIT_ULL(VPMU_HOOK_GUEST_ACCESS))

bool vpmu_is_usable(void);
/* Closes the library's descriptor, which pins the module, until next needed. */
void vpmu_close(void);

/* Sets request->size if it is 0. The first returns 0 or -errno. */
int __vpmu_ioctl(unsigned long command, struct vpmu_request *request);
void vpmu_ioctl(unsigned long command, struct vpmu_request *request);

#define VPMU_ARRAY(first, n)                                  \
	((struct vpmu_array){ .addr = (unsigned long)(first), \
			      .capacity = (n),                \
			      .stride = sizeof(*(first)) })

struct vpmu_status vpmu_status(void);

struct vm_list {
	unsigned int nr;
	struct vpmu_vm_info at[];
};

struct vm_list *vpmu_list_vms(void);
/* The result has the id 0 if the module does not know that VM. */
struct vpmu_vm_info vpmu_vm_info_of(u64 vm_id);
/* Of several VMs older than the module, each needs its own number of vCPUs. */
u64 vpmu_vm_id(struct vm *vm);
struct vpmu_vm_info vpmu_vm_info(struct vm *vm);

struct vcpu_list {
	unsigned int nr;
	struct vpmu_vcpu_info at[];
};

struct vcpu_list *vpmu_list_vcpus(u64 vm_id);

struct shown_filter {
	struct vpmu_filter filter;
	unsigned int nr;
	struct vpmu_filter_entry entries[16];
};

struct shown_filter vpmu_filter(struct vm *vm);
/* The module has a say only on kernels that may keep the filter private. */
bool filter_is_readable(struct vm *vm);

struct snapshot {
	struct vpmu_pmu pmu;
	unsigned int nr_counters;
	struct vpmu_counter counters[MAX_COUNTERS];
};

struct snapshot *vpmu_snapshot_of(u64 vm_id, u32 vcpu_id, u32 flags);
struct snapshot *vpmu_snapshot(struct vcpu *vcpu);
struct vpmu_counter *snapshot_counter(struct snapshot *snapshot,
				      unsigned int id);
/* One counter of a new snapshot. */
struct vpmu_counter vpmu_counter(struct vcpu *vcpu, unsigned int id);

struct log {
	u64 cursor; /* where to go on */
	u64 lost;
	unsigned int nr;
	struct vpmu_record at[];
};

struct log *vpmu_log_of(u64 vm_id, u32 vcpu_id, u64 cursor);
struct log *vpmu_log(struct vcpu *vcpu);
unsigned int log_count(const struct log *log, enum vpmu_record_type type);
/* The newest such record. @reg is 0 for types that have none. */
struct vpmu_record *__log_last(struct log *log, enum vpmu_record_type type,
			       u32 reg);
struct vpmu_record vpmu_last_record(struct vcpu *vcpu,
				    enum vpmu_record_type type, u32 reg);

struct totals {
	struct vpmu_totals all;
	unsigned int nr_counters, nr_regs;
	struct vpmu_counter_totals counters[MAX_COUNTERS];
	struct vpmu_reg_totals regs[MAX_REGS];
};

struct totals *vpmu_totals_of(u64 vm_id, u32 vcpu_id);
struct totals *vpmu_totals(struct vcpu *vcpu);
/* Both are all zeroes for what has no history. */
struct vpmu_counter_totals totals_counter(const struct totals *totals,
					  unsigned int id);
struct vpmu_reg_totals totals_reg(const struct totals *totals, u32 reg);

struct account {
	unsigned int nr_events, nr_losses, nr_holders;
	struct vpmu_event_history events[64];
	struct vpmu_loss losses[128];
	struct vpmu_holder holders[16];
};

struct account *vpmu_account_of(u64 vm_id, u32 vcpu_id);
struct account *vpmu_account(struct vcpu *vcpu);

#endif
