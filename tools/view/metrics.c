// SPDX-License-Identifier: GPL-2.0
/* vpmu-metrics(1) lists these. Dashboards rely on every name. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "events/identify.h"
#include "measure/history.h"
#include "model/names.h"
#include "view/health.h"
#include "view/metrics.h"

struct writer {
	FILE *out;
	const char *name, *type, *help; /* help is NULL once it is printed */
	bool has_labels;
	bool dead_in_full;
};

/* Other VMs have only their faults, which must outlast the next scrape. */
static bool is_given_in_full(const struct writer *writer, const struct vm *vm)
{
	return writer->dead_in_full || !vm_is_dead(vm);
}

static void begin_family(struct writer *writer, const char *name,
			 const char *help)
{
	writer->name = name;
	writer->type = strstr(name, "_total") ? "counter" : "gauge";
	writer->help = help;
}

static void label(struct writer *writer, const char *key, const char *value)
{
	fprintf(writer->out, "%c%s=\"", writer->has_labels ? ',' : '{', key);
	/* The model's text is valid UTF-8 and has no line breaks. */
	for (; *value; value++) {
		if (*value == '"' || *value == '\\')
			fputc('\\', writer->out);
		fputc(*value, writer->out);
	}
	fputc('"', writer->out);
	writer->has_labels = true;
}

static void number_label(struct writer *writer, const char *key, u64 value)
{
	char text[24];

	snprintf(text, sizeof(text), "%llu", value);
	label(writer, key, text);
}

/* The id keeps apart VMs of the same name. */
static void begin_sample(struct writer *writer, const struct vm *vm)
{
	if (writer->help)
		fprintf(writer->out, "# HELP vpmu_%s %s\n# TYPE vpmu_%s %s\n",
			writer->name, writer->help, writer->name, writer->type);
	writer->help = NULL;
	writer->has_labels = false;
	fprintf(writer->out, "vpmu_%s", writer->name);
	if (!vm)
		return;
	label(writer, "vm", vm->process.name);
	number_label(writer, "vm_id", vm->info.id);
}

static void end_sample(struct writer *writer, u64 value)
{
	fprintf(writer->out, "%s %llu\n", writer->has_labels ? "}" : "", value);
}

static void end_sample_in_seconds(struct writer *writer, u64 ns)
{
	fprintf(writer->out, "} %llu.%09llu\n", ns / NSEC_PER_SEC,
		ns % NSEC_PER_SEC);
}

static void write_single(struct writer *writer, const char *name,
			 const char *help, u64 value)
{
	begin_family(writer, name, help);
	begin_sample(writer, NULL);
	end_sample(writer, value);
}

static void write_host(struct writer *writer, const struct model *model)
{
	write_single(writer, "up", "Whether the vpmu module could be read.",
		     model->module == MODULE_LOADED);
	begin_family(writer, "host_info", "The host's kernel and CPU.");
	begin_sample(writer, NULL);
	label(writer, "kernel", model->host.kernel);
	label(writer, "arch", model->host.arch);
	label(writer, "cpu", host_cpu_type(model)->title);
	end_sample(writer, 1);
}

static void write_module(struct writer *writer, const struct model *model)
{
	const struct vpmu_status *status = &model->status;

	write_single(writer, "host_vpmu_available",
		     "Whether KVM can give a guest a PMU.",
		     !host_pmu_obstacle(model));
	begin_family(writer, "hook_attached",
		     "Whether a hook that this host needs is attached.");
	for (u32 hooks = status->hooks | status->missing_hooks; hooks;
	     hooks &= hooks - 1) {
		begin_sample(writer, NULL);
		label(writer, "hook", name_of(hook_names, hooks & -hooks).s);
		end_sample(writer, !(status->missing_hooks & hooks & -hooks));
	}
	write_single(writer, "probes_disarmed",
		     "Whether kprobes are switched off.",
		     !!(status->flags & VPMU_STATUS_DISARMED));
	write_single(writer, "missed_probes_total",
		     "Hits that a probe could not handle.",
		     status->missed_probes);
	write_single(writer, "missed_vcpus_total",
		     "Times that a vCPU could not be watched.",
		     status->missed_vcpus);
	write_single(writer, "vms", "Running VMs.", model->nr_vms);
}

static void write_vms(struct writer *writer, const struct model *model)
{
	begin_family(writer, "vm_info", "The process that runs a VM.");
	for_each_vm(vm, model) {
		begin_sample(writer, vm);
		number_label(writer, "pid", (u32)vm->process.pid);
		label(writer, "vmm", name_of(vmm_names, vm->process.vmm).s);
		label(writer, "uuid", vm->process.uuid);
		end_sample(writer, 1);
	}
}

static u64 has_activity(const struct vcpu *vcpu, u32 activity)
{
	return vcpu_activity(vcpu) == activity;
}

static u64 counters_in_state(const struct vcpu *vcpu, u32 state)
{
	u64 count = 0;

	for_each_counter(counter, vcpu)
		count += counter->state == state;
	return count;
}

static u64 pmu_exits(const struct vcpu *vcpu, u32 unused)
{
	return vcpu_pmu_exits(vcpu);
}

static u64 writes_with_outcome(const struct vcpu *vcpu, u32 outcome)
{
	u64 count = 0;

	for_each_reg(reg, vcpu)
		count += reg->writes[outcome];
	return count;
}

static u64 from_totals(const struct vcpu *vcpu, u32 offset)
{
	return *(const u64 *)((const char *)&vcpu->totals + offset);
}

static u64 from_histories(const struct vcpu *vcpu, u32 offset)
{
	u64 count = 0;

	for_each(history, vcpu->counter_totals, vcpu->nr_counter_totals)
		count += *(const u64 *)((const char *)history + offset);
	return count;
}

#define TOTAL(field) from_totals, offsetof(struct vpmu_totals, field)
#define HISTORY(field) \
	from_histories, offsetof(struct vpmu_counter_totals, field)

/* With a @key, there is a series for each of @names, whose value is passed. */
static const struct vcpu_metric {
	const char *name, *help;
	u64 (*read)(const struct vcpu *vcpu, u32 argument);
	u32 argument;
	const char *key;
	const struct name *names;
	bool needs_snapshot;
} vcpu_metrics[] = {
	{ "vcpus", "vCPUs, by what they do with their PMU.", has_activity, 0,
	  "activity", activity_names },
	{ "counters", "Counters, by state.", counters_in_state, 0, "state",
	  counter_state_names, .needs_snapshot = true },
	{ "pmu_exits_total", "VM exits for the guest's PMU accesses.",
	  pmu_exits },
	{ "register_writes_total", "The guest's PMU writes, by outcome.",
	  writes_with_outcome, 0, "outcome", outcome_names },
	{ "overflows_total", "Counter overflows.", HISTORY(overflows) },
	{ "interrupts_total", "Overflow interrupts delivered or raised.",
	  TOTAL(interrupts) },
	{ "interrupts_lost_total", "Overflow interrupts lost or masked.",
	  TOTAL(interrupts_lost) },
	{ "event_failures_total", "Backing events that the host refused.",
	  HISTORY(create_failures) },
	{ "stolen_episodes_total", "Times that the host took a counter.",
	  HISTORY(stolen_episodes) },
};

/* For @only, or else summed over the VM. */
static void write_series(struct writer *writer,
			 const struct vcpu_metric *metric, const struct vm *vm,
			 const struct vcpu *only)
{
	const struct name one[] = { { metric->argument, "" }, {} };

	for (const struct name *name = metric->names ?: one; name->word;
	     name++) {
		bool known = true;
		u64 sum = 0;

		for_each(vcpu, only ?: vm->vcpus, only ? 1 : vm->nr_vcpus) {
			known &= !metric->needs_snapshot ||
				 vcpu_has_snapshot(vcpu);
			sum += metric->read(vcpu, name->value);
		}
		if (!known)
			continue;
		begin_sample(writer, vm);
		if (only)
			number_label(writer, "vcpu", only->info.id);
		if (metric->key)
			label(writer, metric->key, name->word);
		end_sample(writer, sum);
	}
}

static void write_vcpus(struct writer *writer, const struct model *model,
			bool per_vcpu)
{
	for_each(metric, &vcpu_metrics[0], ARRAY_SIZE(vcpu_metrics)) {
		begin_family(writer, metric->name, metric->help);
		for_each_vm(vm, model) {
			if (!per_vcpu)
				write_series(writer, metric, vm, NULL);
			for_each(vcpu, vm->vcpus, per_vcpu ? vm->nr_vcpus : 0)
				write_series(writer, metric, vm, vcpu);
		}
	}
}

/* The events of one VM, or of one of its vCPUs. */
struct event_owner {
	const struct vm *vm;
	const struct vcpu *vcpu;
	struct history history;
};

#define EVENT(field) offsetof(struct vpmu_event_history, field)
#define LOSS(field) offsetof(struct vpmu_loss, field), .by_cause = true

static const struct event_metric {
	const char *name, *help;
	size_t offset;
	bool by_cause;
	enum vpmu_unit unit; /* if it is only for the losses that have one */
} event_metrics[] = {
	{ "event_counted_total", "What an event of the guest's counted.",
	  EVENT(counted) },
	{ "event_enabled_seconds_total",
	  "The vCPUs' running time with an event enabled.", EVENT(enabled_ns) },
	{ "event_running_seconds_total",
	  "The part of that time in which it was counted.", EVENT(running_ns) },
	{ "event_overflows_total", "An event's overflows.", EVENT(overflows) },
	{ "event_lost_seconds_total",
	  "The time in which an enabled event was not counted, by cause.",
	  LOSS(amount), .unit = VPMU_UNIT_NS },
	{ "event_miscounted_total",
	  "What an event's count lost or gained at a stroke, by cause.",
	  LOSS(amount), .unit = VPMU_UNIT_EVENTS },
	{ "event_loss_episodes_total",
	  "Times that an event began to go wrong, by cause.", LOSS(episodes) },
};

static void write_event_sample(struct writer *writer,
			       const struct event_metric *metric,
			       const struct event_owner *owner,
			       const struct event_total *event,
			       const struct vpmu_loss *loss)
{
	const void *from = loss ?: (const void *)&event->sum;
	u64 value = *(const u64 *)((const char *)from + metric->offset);

	begin_sample(writer, owner->vm);
	if (owner->vcpu)
		number_label(writer, "vcpu", owner->vcpu->info.id);
	label(writer, "event", event->name);
	if (loss)
		label(writer, "cause", name_of(cause_names, loss->cause).s);
	if (strstr(metric->name, "_seconds_"))
		end_sample_in_seconds(writer, value);
	else
		end_sample(writer, value);
}

static void write_event_series(struct writer *writer,
			       const struct event_metric *metric,
			       const struct event_owner *owner)
{
	for_each(event, owner->history.events, owner->history.nr_events) {
		if (!metric->by_cause && event_is_measured(event))
			write_event_sample(writer, metric, owner, event, NULL);
		for_each(loss, event->losses, event->nr_losses)
			if (metric->by_cause &&
			    (!metric->unit || metric->unit == loss->unit))
				write_event_sample(writer, metric, owner, event,
						   loss);
	}
}

static void write_events(struct writer *writer, const struct model *model,
			 bool per_vcpu)
{
	struct event_owner *owners = NULL;
	size_t count = 0;

	for_each_vm(vm, model) {
		if (!per_vcpu)
			*ARRAY_APPEND(owners, count) = (struct event_owner){
				vm, NULL,
				history_of(model, vm->vcpus, vm->nr_vcpus)
			};
		for_each(vcpu, vm->vcpus, per_vcpu ? vm->nr_vcpus : 0)
			*ARRAY_APPEND(owners, count) = (struct event_owner){
				vm, vcpu, history_of(model, vcpu, 1)
			};
	}
	for_each(metric, &event_metrics[0], ARRAY_SIZE(event_metrics)) {
		begin_family(writer, metric->name, metric->help);
		for_each(owner, owners, count)
			write_event_series(writer, metric, owner);
	}
	for_each(owner, owners, count)
		history_free(&owner->history);
	free(owners);
}

/* The findings that share a series: those of one VM, id and severity. */
struct series {
	bool is_first;
	u64 nr_current, last_ns;
};

static struct series series_of(const struct diagnosis *diagnosis,
			       const struct finding *finding)
{
	struct series series = { .is_first = true };

	for_each(other, diagnosis->findings, diagnosis->nr_findings) {
		if (other->vm != finding->vm ||
		    other->severity != finding->severity ||
		    strcmp(other->id, finding->id))
			continue;
		series.is_first &= other >= finding;
		series.nr_current += finding_is_current(other);
		if (other->last_ns > series.last_ns)
			series.last_ns = other->last_ns;
	}
	return series;
}

static void write_findings(struct writer *writer, const struct model *model,
			   const struct diagnosis *diagnosis, bool ages)
{
	for_each(finding, diagnosis->findings, diagnosis->nr_findings) {
		struct series series = series_of(diagnosis, finding);

		/* Without the module, VMs have no ids to tell them apart. */
		if (!series.is_first || (ages && !series.last_ns) ||
		    (finding->vm && model->module != MODULE_LOADED))
			continue;
		if (finding->vm && !is_given_in_full(writer, finding->vm) &&
		    finding->severity != SEVERITY_FAULT)
			continue;
		begin_sample(writer, finding->vm);
		label(writer, "id", finding->id);
		label(writer, "severity", severity_name(finding->severity));
		end_sample(writer, ages ? model_age(model, series.last_ns) /
						   NSEC_PER_SEC :
					  !!series.nr_current);
	}
}

/* A shallow copy of @model, whose array of VMs needs free(). */
static struct model vms_in_full(const struct writer *writer,
				const struct model *model)
{
	struct model part = *model;

	part.vms = NULL;
	part.nr_vms = 0;
	for_each_vm(vm, model)
		if (is_given_in_full(writer, vm))
			*ARRAY_APPEND(part.vms, part.nr_vms) = *vm;
	return part;
}

char *metrics_format(const struct model *model,
		     const struct diagnosis *diagnosis, unsigned int flags)
{
	bool per_vcpu = flags & METRICS_PER_VCPU;
	char *text = NULL;
	size_t length;
	struct writer writer = { .out = must(open_memstream(&text, &length)),
				 .dead_in_full = flags & METRICS_DEAD_IN_FULL };
	struct model part = vms_in_full(&writer, model);

	write_host(&writer, model);
	if (model->module == MODULE_LOADED) {
		write_module(&writer, &part);
		write_vms(&writer, &part);
		write_vcpus(&writer, &part, per_vcpu);
		write_events(&writer, &part, per_vcpu);
	}
	free(part.vms);
	begin_family(&writer, "finding",
		     "Whether a finding of vpmu doctor may still hold.");
	write_findings(&writer, model, diagnosis, false);
	begin_family(&writer, "finding_age_seconds",
		     "How long ago a finding last happened.");
	write_findings(&writer, model, diagnosis, true);

	return must(fclose(writer.out) ? NULL : text);
}
