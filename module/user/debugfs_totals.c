// SPDX-License-Identifier: GPL-2.0
/* The text of a vCPU's totals in debugfs. */
#include "user/debugfs.h"
#include "names.h"
#include "vm/vm.h"

static void show_counter(struct seq_file *m,
			 const struct vpmu_counter_totals *counter)
{
	seq_printf(m, "counter=%u", counter->id);
	SHOW_DECIMAL_FIELD(m, counter, events_created);
	SHOW_DECIMAL_FIELD(m, counter, created_ns);
	SHOW_DECIMAL_FIELD(m, counter, create_failures);
	SHOW_DECIMAL_FIELD(m, counter, create_error);
	SHOW_DECIMAL_FIELD(m, counter, create_error_ns);
	SHOW_DECIMAL_FIELD(m, counter, overflows);
	SHOW_DECIMAL_FIELD(m, counter, stolen_episodes);
	SHOW_DECIMAL_FIELD(m, counter, stolen_ns);
	SHOW_DECIMAL_FIELD(m, counter, overwrites);
	SHOW_DECIMAL_FIELD(m, counter, overwritten_ns);
	SHOW_HEX_FIELD(m, counter, overwritten_select);
	SHOW_DECIMAL_FIELD(m, counter, overwritten_value);
	seq_putc(m, '\n');
}

static void start_line(struct seq_file *m, u32 reg, const char *total)
{
	char name[VPMU_REG_NAME_SIZE];

	seq_printf(m, "reg=0x%x total=%s name=%s", reg, total,
		   vpmu_reg_name(reg, name));
}

static void show_outcomes(struct seq_file *m, u32 reg, const char *total,
			  const u64 counts[VPMU_NR_OUTCOMES])
{
	unsigned int i;

	if (!memchr_inv(counts, 0, VPMU_NR_OUTCOMES * sizeof(*counts)))
		return;
	start_line(m, reg, total);
	for (i = 0; i < VPMU_NR_OUTCOMES; i++)
		seq_printf(m, " %s=%llu", vpmu_outcome_name(i), counts[i]);
	seq_putc(m, '\n');
}

static void show_access(struct seq_file *m, u32 reg, const char *total,
			const struct vpmu_access *access)
{
	if (!access->time_ns)
		return;
	start_line(m, reg, total);
	SHOW_DECIMAL_FIELD(m, access, time_ns);
	seq_printf(m, " type=%s origin=%s", vpmu_record_type_name(access->type),
		   vpmu_origin_name(access->origin));
	SHOW_HEX_FIELD(m, access, value);
	SHOW_HEX_FIELD(m, access, kept);
	seq_printf(m, " outcome=%s\n", vpmu_outcome_name(access->outcome));
}

static void show_reg(struct seq_file *m, const struct vpmu_reg_totals *totals)
{
	show_outcomes(m, totals->reg, "writes", totals->writes);
	show_outcomes(m, totals->reg, "reads", totals->reads);
	show_outcomes(m, totals->reg, "vmm_writes", totals->vmm_writes);
	show_access(m, totals->reg, "last_write", &totals->last_write);
	show_access(m, totals->reg, "last_refused", &totals->last_refused);
	if (!totals->unset_ns)
		return;
	start_line(m, totals->reg, "unset");
	SHOW_DECIMAL_FIELD(m, totals, unset_ns);
	SHOW_HEX_FIELD(m, totals, unset_select);
	seq_putc(m, '\n');
}

static void show_refusal(struct seq_file *m, const struct vpmu_refusal *refusal)
{
	seq_printf(m, "refused=0x%x family=%s outcome=%s", refusal->reg,
		   vpmu_msr_family_name(refusal->family),
		   vpmu_outcome_name(refusal->outcome));
	SHOW_DECIMAL_FIELD(m, refusal, reads);
	SHOW_DECIMAL_FIELD(m, refusal, writes);
	SHOW_DECIMAL_FIELD(m, refusal, first_ns);
	SHOW_DECIMAL_FIELD(m, refusal, last_ns);
	seq_putc(m, '\n');
}

int vpmu_show_totals(struct seq_file *m, void *unused)
{
	struct vpmu_vcpu *v = m->private;
	struct vpmu_counter_totals counter;
	struct vpmu_refusal refusal;
	struct vpmu_reg_totals reg;
	struct vpmu_totals totals;
	unsigned int i;

	vpmu_totals_read(&v->rec.totals, &totals);
	seq_printf(m, "records: %llu\n", vpmu_log_head(&v->rec.log));
	SHOW_DECIMAL(m, &totals, interrupts);
	SHOW_DECIMAL(m, &totals, interrupt_ns);
	SHOW_DECIMAL(m, &totals, interrupts_lost);
	SHOW_DECIMAL(m, &totals, interrupt_lost_ns);
	SHOW_DECIMAL(m, &totals, rdpmc);
	SHOW_DECIMAL(m, &totals, rdpmc_faults);
	SHOW_HEX(m, &totals, rdpmc_counters);
	SHOW_DECIMAL(m, &totals, rdpmc_fault_ns);
	SHOW_HEX(m, &totals, rdpmc_fault_index);
	SHOW_DECIMAL(m, &totals, resets);
	SHOW_DECIMAL(m, &totals, reset_ns);
	SHOW_HEX(m, &totals, undone_counters);
	SHOW_DECIMAL(m, &totals, undone_ns);
	for (i = 0; i < VPMU_MAX_COUNTERS; i++) {
		if (vpmu_totals_read_counter(&v->rec.totals, i, &counter))
			show_counter(m, &counter);
	}
	for (i = 0; i < vpmu_nr_regs(); i++) {
		if (vpmu_totals_read_reg(&v->rec.totals, vpmu_reg_in_slot(i),
					 &reg))
			show_reg(m, &reg);
	}
	for (i = 0; i < VPMU_MAX_REFUSALS; i++) {
		if (vpmu_refusals_read(&v->rec.refusals, i, &refusal))
			show_refusal(m, &refusal);
	}
	return 0;
}
