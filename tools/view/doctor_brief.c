// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "view/doctor_brief.h"

#define MAX_VMS_NAMED 4

struct long_text vm_title(const struct vm *vm)
{
	struct long_text text = {};

	if (!vm)
		return (struct long_text){ "host" };
	LONG_TEXT_ADD(text, "", "%s (pid %d%s)", vm->process.name,
		      vm->process.pid, vm_is_dead(vm) ? ", dead" : "");
	return text;
}

const struct finding *leading_finding(const struct model *model,
				      const struct diagnosis *diagnosis)
{
	const struct finding *lead = NULL;

	for_each(finding, diagnosis->findings, diagnosis->nr_findings) {
		if (finding->link == LINK_PMU && finding->lacking &&
		    (!finding->vm || model->nr_vms == 1))
			lead = finding;
		else if (finding->severity == SEVERITY_FAULT)
			return NULL;
	}
	return lead;
}

/* What the faults did to the counts, as far as one phrase can say it. */
static struct long_text damage_text(const struct diagnosis *diagnosis)
{
	double most = -1, least = 100;
	struct long_text text = {}, peak = {};
	bool holds = false;

	for_each(finding, diagnosis->findings, diagnosis->nr_findings) {
		if (finding->severity != SEVERITY_FAULT)
			continue;
		holds |= finding_is_current(finding);
		if (!finding->nr_harms)
			least = -1;
		for_each(harm, finding->harms, finding->nr_harms) {
			double percent = harm_percent(harm);

			if (percent > most) {
				most = percent;
				peak = harm_peak_text(harm);
			}
			least = percent < least ? percent : least;
		}
	}
	if (least < 0)
		LONG_TEXT_ADD(text, "", "the guest %s wrong answers",
			      holds ? "gets" : "got");
	else if (least == 100)
		LONG_TEXT_ADD(text, "", "some events %s not counted",
			      holds ? "are" : "were");
	else
		LONG_TEXT_ADD(text, "", "counts %s %s%s too low",
			      holds ? "are" : "were",
			      most < 0.1	? "" :
			      most - least >= 1 ? "up to " :
						  "about ",
			      percent_text(most).s);
	if (least >= 0 && peak.s[0])
		LONG_TEXT_ADD(text, " ", "in all, but %s", peak.s);
	return text;
}

/* Findings are in the order of their VMs. */
static struct long_text sick_vms_text(const struct model *model,
				      const struct diagnosis *diagnosis)
{
	struct long_text names = {}, text = {};
	const struct vm *last = NULL;
	size_t count = 0;

	for_each(finding, diagnosis->findings, diagnosis->nr_findings) {
		if (finding->severity != SEVERITY_FAULT || finding->vm == last)
			continue;
		last = finding->vm;
		if (count++ < MAX_VMS_NAMED)
			LONG_TEXT_ADD(names, ", ", "%.64s", last->process.name);
	}
	LONG_TEXT_ADD(text, "", "%zu of %zu VMs: %s%s", count, model->nr_vms,
		      names.s, count > MAX_VMS_NAMED ? " and more" : "");
	return text;
}

/* Only the history remembers a loss that is over. */
static bool lacks_history(const struct model *model)
{
	for_each_vm(vm, model)
		for_each_vcpu(vcpu, vm)
			if (!vcpu->has_history)
				return true;
	return false;
}

static bool has_counted(const struct model *model,
			const struct diagnosis *diagnosis)
{
	for_each_vm(vm, model)
		for_each_vcpu(vcpu, vm)
			if (vcpu->nr_events)
				return true;
	return diagnosis->nr_chains || lacks_history(model);
}

struct long_text verdict_line(const struct model *model,
			      const struct diagnosis *diagnosis)
{
	size_t faults = diagnosis_count(diagnosis, SEVERITY_FAULT);
	const char *idle = has_counted(model, diagnosis) ?
				   "" :
				   "; no guest has been seen to count";
	struct long_text text = {};

	if (faults && model->nr_vms == 1)
		LONG_TEXT_ADD(text, "", "%zu fault%s in %s: %s.", faults,
			      plural(faults), vm_title(model->vms).s,
			      damage_text(diagnosis).s);
	else if (faults)
		LONG_TEXT_ADD(text, "", "%zu fault%s in %s.", faults,
			      plural(faults),
			      sick_vms_text(model, diagnosis).s);
	else if (model->module != MODULE_LOADED)
		TEXT_COPY(text.s, "No fault found; only the host was checked.");
	else if (!model->nr_vms)
		LONG_TEXT_ADD(
			text, "", "No fault found; no VM is running%s.",
			model->dead_left_out ?
				", and --all includes those that have died" :
				"");
	else if (model->nr_vms == 1)
		LONG_TEXT_ADD(text, "", "No fault found in %s%s.",
			      vm_title(model->vms).s,
			      *idle ? "; it has not been seen to count" : "");
	else
		LONG_TEXT_ADD(text, "", "No fault found in %zu VMs%s.",
			      model->nr_vms, idle);
	return text;
}

struct long_text next_step_line(const struct model *model,
				const struct diagnosis *diagnosis)
{
	bool any_alive = false;

	for_each_vm(vm, model)
		any_alive |= !vm_is_dead(vm);
	if (diagnosis_count(diagnosis, SEVERITY_FAULT) || !any_alive)
		return (struct long_text){};
	if (lacks_history(model))
		return (struct long_text){
			"Without a history, a loss that is over may not show. If a count looks wrong, run 'vpmu check' in the guest."
		};
	return (struct long_text){
		"If a count still looks wrong, run 'vpmu check' in the guest."
	};
}

void asides_add(struct asides *asides, const struct model *model,
		const struct finding *note)
{
	bool lacks = note->lacking && note->vm && model->nr_vms == 1;
	struct long_text *list = lacks ? &asides->lacking : &asides->ids;
	const char *word = lacks ? note->lacking : note->id;

	if (!strstr(list->s, word))
		LONG_TEXT_ADD(*list, ", ", "%s", word);
}

struct long_text lacking_line(const struct asides *asides)
{
	struct long_text text = {};

	if (asides->lacking.s[0])
		LONG_TEXT_ADD(text, "", "Not available in this guest: %s%s.",
			      asides->lacking.s,
			      asides->ids.s[0] ? "" : " (--verbose says why)");
	return text;
}

struct long_text notes_line(const struct asides *asides)
{
	struct long_text text = {};

	if (asides->ids.s[0])
		LONG_TEXT_ADD(text, "", "Notes: %s (--verbose says more).",
			      asides->ids.s);
	return text;
}
