// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "source/source.h"
#include "util/command.h"
#include "view/metrics.h"
#include "view/output.h"

static struct source_options source = {
	.no_ipi = true,
	.flags = LOAD_WITHOUT_MODULE,
};

static const char *output = "-";
static bool per_vcpu;

static const struct command_option options[] = {
	OPT_STRING('o', "output", "FILE", &output,
		   "replace FILE atomically, instead of printing"),
	OPT_FLAG(0, "per-vcpu", &per_vcpu,
		 "give a series for each vCPU, not for each VM"),
	OPT_FROM(&source.from),
	{},
};

static int run(const struct command_args *args)
{
	unsigned int flags = per_vcpu ? METRICS_PER_VCPU : 0;
	struct diagnosis diagnosis = {};
	struct model model;
	char *text;
	int err;

	source.vm = args->operands[0];
	if (source.vm)
		flags |= METRICS_DEAD_IN_FULL;
	else
		source.flags |= LOAD_DEAD;
	if (source_load(&source, &model))
		return -1;
	diagnose(&model, 0, &diagnosis);
	text = metrics_format(&model, &diagnosis, flags);

	/* Even without the module: a file left stale would look healthy. */
	err = output_write(output, text, 0644) ?:
		      source_require_module(&source, &model);
	free(text);
	diagnosis_free(&diagnosis);
	model_free(&model);
	return err;
}

static const struct command command = {
	.name = "metrics",
	.operands = "[VM]",
	.summary = "print totals and findings for Prometheus",
	.details =
		"With --output, it feeds node_exporter's textfile collector.\n"
		"No guest is interrupted.\n",
	.options = options,
	.max_operands = 1,
	.run = run,
};
COMMAND(command);
