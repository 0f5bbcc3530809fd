/* SPDX-License-Identifier: GPL-2.0 */
/* What the tests of vpmu.ko share. */
#ifndef SELFTEST_MODULE_COMMON_H
#define SELFTEST_MODULE_COMMON_H

#include "test.h"
#include "traits.h"

#define ITERATIONS 1000

/* The first vCPU of a new VM. Skips the test if there is nothing to watch. */
static inline struct vcpu *watched_vcpu(struct __test_metadata *_metadata,
					const struct vm_config *config)
{
	REQUIRE_MODULE();
	REQUIRE_PMU();
	return vm_create(config)->vcpus[0];
}

/* For tests that only need some record, which x86 gives even without a PMU. */
#define REQUIRE_RECORDS()                     \
	do {                                  \
		REQUIRE_MODULE();             \
		REQUIRE_KVM();                \
		if (!traits.logs_without_pmu) \
			REQUIRE_PMU();        \
	} while (0)

/* Makes the guest add one record, a write of @tag; 8 bits start nothing. */
static inline struct op *queue_record(struct vcpu *vcpu, u8 tag)
{
	return queue_write(vcpu, pmu_select_reg(vcpu, 0), tag);
}

static inline void add_record(struct vcpu *vcpu, u8 tag)
{
	queue_record(vcpu, tag);
	vcpu_run(vcpu);
}

static inline bool is_dead(u64 vm_id)
{
	return vpmu_vm_info_of(vm_id).flags & VPMU_VM_DEAD;
}

/* The sequence number of the vCPU's next record. */
static inline u64 log_end(struct vcpu *vcpu)
{
	return vpmu_totals(vcpu)->all.records;
}

static inline struct log *log_since(struct vcpu *vcpu, u64 cursor)
{
	return vpmu_log_of(vpmu_vm_id(vcpu->vm), vcpu->id, cursor);
}

/* Leaves @counter counting instructions, after one pass through a loop. */
static inline struct pmu_switch
start_counting(struct vcpu *vcpu, unsigned int counter, unsigned int flags)
{
	struct pmu_switch sw;

	sw = queue_program(vcpu, counter, EVENT_INSTRUCTIONS, flags);
	queue_start(vcpu, sw);
	queue_call_user(vcpu, guest_loop, ITERATIONS);
	vcpu_run(vcpu);
	return sw;
}

#define OVERFLOW_ITERATIONS 40000

/*
 * Makes counter 1 overflow early in each of @times loops, and stops it.
 * It counts cycles, as not every PMU can interrupt promptly for instructions.
 */
static inline void overflow(struct vcpu *vcpu, unsigned int flags,
			    unsigned int times)
{
	struct pmu_switch sw = queue_program(vcpu, 1, EVENT_CYCLES, flags);
	struct op *first = queue_arm(vcpu, 1, OVERFLOW_ITERATIONS / 4);

	queue_start(vcpu, sw);
	queue_call_user(vcpu, guest_loop, OVERFLOW_ITERATIONS);
	queue_stop(vcpu, sw);
	queue_repeat(vcpu, first, times);
	vcpu_run(vcpu);
}

/* The uapi's rule for filters, as a reader would apply it. */
static inline bool filter_allows(const struct shown_filter *shown, u64 select)
{
	bool listed = false, excluded = false;

	for (unsigned int i = 0; i < shown->nr; i++) {
		const struct vpmu_filter_entry *entry = &shown->entries[i];
		u64 event = select & entry->mask;

		if (event < entry->first || event > entry->last)
			continue;
		listed = true;
		excluded |= entry->exclude;
	}
	return (listed && !excluded) ==
	       (shown->filter.action == VPMU_FILTER_ALLOW);
}

/* Makes one write and returns its record, which must describe it. */
static inline struct vpmu_record logged_write(struct __test_metadata *_metadata,
					      struct vcpu *vcpu,
					      enum vpmu_origin origin, u32 reg,
					      u64 value)
{
	u64 cursor = log_end(vcpu);
	struct vpmu_record *record;
	struct log *log;
	bool succeeded;

	succeeded = origin == VPMU_ORIGIN_VMM ?
			    __vcpu_set_reg(vcpu, reg, value) :
			    vcpu_write(vcpu, reg, value);
	log = log_since(vcpu, cursor);
	record = __log_last(log, VPMU_RECORD_WRITE, reg);
	ASSERT_NE(NULL, record)
	TH_LOG("no record of %#llx written to %#x", value, reg);
	EXPECT_EQ(1, log_count(log, VPMU_RECORD_WRITE));
	EXPECT_EQ(origin, record->origin);
	EXPECT_EQ(value, record->value);
	EXPECT_EQ(succeeded, record->outcome != VPMU_OUTCOME_FAULTED)
	TH_LOG("%#llx written to %#x", value, reg);
	return *record;
}

/* These expect a variable vcpu, and take outcomes without their prefix. */
#define GUEST_WRITE(reg, value) \
	logged_write(_metadata, vcpu, VPMU_ORIGIN_GUEST, reg, value)
#define VMM_WRITE(reg, value) \
	logged_write(_metadata, vcpu, VPMU_ORIGIN_VMM, reg, value)

#define EXPECT_OUTCOME(name, record) \
	EXPECT_EQ(VPMU_OUTCOME_##name, (record).outcome)

/* And the record's kept value is what the guest then reads from the register. */
#define EXPECT_KEPT(name, write)                                       \
	do {                                                           \
		struct vpmu_record written = (write);                  \
		EXPECT_OUTCOME(name, written);                         \
		EXPECT_EQ(vcpu_read(vcpu, written.reg), written.kept); \
	} while (0)

#endif
