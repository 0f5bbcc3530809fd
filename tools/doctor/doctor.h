/* SPDX-License-Identifier: GPL-2.0 */
/* The diagnosis: a pure function from a model to findings. */
#ifndef VPMU_DOCTOR_DOCTOR_H
#define VPMU_DOCTOR_DOCTOR_H

#include "events/event.h"
#include "model/model.h"

/* What must hold for a counter to give the right answer, in order. */
enum link {
	LINK_PMU,
	LINK_WRITE,
	LINK_ENABLE,
	LINK_ALLOWED,
	LINK_EVENT,
	LINK_HARDWARE,
	LINK_INTERRUPT,
	NR_LINKS
};

enum severity {
	SEVERITY_NOTE,
	SEVERITY_FAULT, /* the guest tried to count, and got a wrong answer */
};

enum answer {
	ANSWER_NO,
	ANSWER_CANNOT_TELL,
	ANSWER_YES,
};

/* What a fix costs; bits of a mask. */
enum price {
	PRICE_GUEST_REBOOT = 1 << 0,
	PRICE_VM_RESTART = 1 << 1,
	PRICE_HOST_DRAIN = 1 << 2,
	PRICE_MIGRATION = 1 << 3,
	PRICE_HOST_MONITORING = 1 << 4,
	PRICE_ISOLATION = 1 << 5,
};

struct evidence {
	const char *source; /* "guest asked", "KVM", "host"... */
	char *text;
};

struct fix {
	unsigned int price;
	char *text;
};

enum harm_kind {
	HARM_UNCOUNTED, /* its amount is in nanoseconds */
	HARM_TOO_LOW,
	HARM_TOO_HIGH,
	HARM_OVERFLOW_MISSED,
	HARM_OVERFLOW_FALSE,
};

/* What one cause did to one event, on all vCPUs together. */
struct harm {
	char *event; /* as perf spells it */
	u64 config, config1;
	u32 flags; /* enum vpmu_history_flags: its rings, or that it is the pool */
	enum harm_kind kind;
	u64 amount;
	u64 enabled_ns; /* 0 if that is not known */
	u64 span_ns; /* at most this much of it lies between the first loss and the last */
	u64 interrupts; /* all that the event has had */
	u64 counters; /* the ids that it has been on, as a mask */
	bool standing; /* it is wrong at this very moment */
};

struct place {
	const struct vcpu *vcpu;
	u8 counter;
};

/* One finding stands for all the vCPUs of a VM that have it alike. */
struct finding {
	const char *id;
	const char *cause; /* a word that tells causes apart, or NULL */
	enum link link;
	enum severity severity;
	enum answer holds;
	u64 last_ns; /* when it last happened; 0 if that was not seen */

	const struct vm *vm; /* NULL for the host */
	u32 *vcpus; /* by rising id; the evidence is the first one's */
	size_t nr_vcpus; /* 0 for a whole VM */
	u8 counter; /* or VPMU_COUNTER_ID_NONE */
	u32 reg; /* or 0 */

	/* Only a finding that the module's account has measured has these. */
	u64 first_ns, episodes;
	struct harm *harms; /* the worst first */
	size_t nr_harms;
	struct place *broken; /* the counters that it keeps wrong now */
	size_t nr_broken;

	bool prominent; /* a note that is shown without being asked for */
	const char *lacking; /* the feature that a note finds the guest without */
	bool needs_holders; /* its evidence lists the host's perf users */
	char *summary;
	struct evidence *evidence;
	size_t nr_evidence;
	struct fix *fixes; /* the best one first */
	size_t nr_fixes;
};

enum link_state {
	LINK_OK,
	LINK_BROKEN,
	LINK_CANNOT_TELL,
	LINK_NOT_REACHED,
	LINK_UNUSED,
};

/* The links of one counter that a guest is using. */
struct chain {
	const struct vm *vm;
	const struct vcpu *vcpu;
	const struct vpmu_counter *counter;
	enum link_state links[NR_LINKS];
	const char *broken_by; /* a finding's id, or NULL */
};

/* Whether an event can work in a VM, or with a NULL @vm, in any here. */
struct verdict {
	const struct vm *vm;
	const char *event;
	enum answer works;
	size_t first_finding, nr_findings; /* the reasons */
};

/* It points into its model. Each array is in the order of the model's VMs. */
struct diagnosis {
	struct finding *findings; /* the host's come first */
	size_t nr_findings;
	struct chain *chains;
	size_t nr_chains;
	struct verdict *verdicts;
	size_t nr_verdicts;
};

/* Leaves out what no longer holds and last happened before @since_ns. */
void diagnose(const struct model *model, u64 since_ns,
	      struct diagnosis *diagnosis);

/* Adds the findings and the chains of one VM. */
void diagnose_vm(const struct model *model, const struct vm *vm, u64 since_ns,
		 struct diagnosis *diagnosis);

/*
 * Adds a verdict on @event for @vm, which may be NULL, to a diagnosis that began
 * as zeros. Fails if the event cannot be parsed.
 */
int diagnose_event(const struct model *model, const struct vm *vm,
		   const char *event, struct diagnosis *diagnosis);

size_t diagnosis_count(const struct diagnosis *diagnosis,
		       enum severity severity);

/* Whether to load the model's holders of perf events, and diagnose again. */
bool diagnosis_needs_holders(const struct diagnosis *diagnosis);

void diagnosis_free(struct diagnosis *diagnosis);

bool finding_has_vcpu(const struct finding *finding, u32 id);
bool finding_breaks(const struct finding *finding, const struct vcpu *vcpu,
		    u8 counter);

/* The share of its time that the event lost, or a negative number. */
double harm_percent(const struct harm *harm);
/* "20% for 5 s" if that share hides losses that lie close together, or else "". */
struct long_text harm_peak_text(const struct harm *harm);
struct short_text percent_text(double percent);

static inline bool finding_is_current(const struct finding *finding)
{
	return finding->holds != ANSWER_NO;
}

/* Every id in turn, from 0 on; then NULL. */
const char *finding_id(size_t index);

const char *severity_name(enum severity severity);

#endif
