// SPDX-License-Identifier: GPL-2.0
/* The input is a capture. Whatever loads is then diagnosed, shown and saved. */
#include <ctype.h>
#include <stdio.h>

#include "fuzz.h"
#include "source/capture.h"
#include "view/capture.h"
#include "view/doctor.h"
#include "view/history.h"
#include "view/json.h"
#include "view/list.h"
#include "view/metrics.h"
#include "view/show.h"
#include "view/top.h"
#include "view/trace.h"

/* Top is shown the same moment twice, so every interval is empty. */
static void print_monitors(const struct model *model,
			   const struct diagnosis *diagnosis)
{
	const struct top_data data = { *model, *model, *diagnosis };
	char *metrics = metrics_format(model, diagnosis, METRICS_PER_VCPU);

	fputs(metrics, stdout);
	free(metrics);
	top_print(&(struct top_view){ .depth = DEPTH_COUNTERS }, &data, true);
}

/* The second event may be one of the capture's own, from the host's sysfs. */
static void print_verdicts(const struct model *model)
{
	const struct vm *vm = model->nr_vms ? model->vms : NULL;
	struct diagnosis diagnosis = {};

	diagnose_event(model, vm, "LLC-loads", &diagnosis);
	diagnose_event(model, vm, "cpu/mem-loads/u", &diagnosis);
	if (diagnosis.nr_verdicts)
		diagnosis_print(stdout, model, &diagnosis, 80, true);
	diagnosis_free(&diagnosis);
}

static void print_every_view(const struct model *model)
{
	struct trace_view text = {}, json = { .json = true };
	struct diagnosis diagnosis = {};

	list_print_text(model);
	list_print_json(model);
	show_print_text(model, true);
	show_print_json(model);
	history_print_text(model, false);
	history_print_json(model, true);
	trace_print(&text, model);
	trace_print(&json, model);
	diagnose(model, 0, &diagnosis);
	diagnosis_print(stdout, model, &diagnosis, 80, false);
	diagnosis_print(stdout, model, &diagnosis, 0, true);
	jprint(diagnosis_to_json(model, &diagnosis));
	print_monitors(model, &diagnosis);
	diagnosis_free(&diagnosis);
	print_verdicts(model);
}

static void check_views(const struct model *model)
{
	FILE *real_stdout = stdout;
	size_t length;
	char *text;

	stdout = must(open_memstream(&text, &length));
	print_every_view(model);
	fclose(stdout);
	stdout = real_stdout;
	assert_plain_text(text, length);
	free(text);
}

static void check_saving_loses_nothing(const struct model *model)
{
	char *first = capture_format(model), *second;
	struct model again = {};

	assert(first && !capture_parse("saved", first, strlen(first), &again));
	second = capture_format(&again);
	assert(second && !strcmp(first, second));
	model_free(&again);
	free(first);
	free(second);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct model model = {};

	if (!capture_parse("input", (const char *)data, size, &model)) {
		check_views(&model);
		check_saving_loses_nothing(&model);
	}
	model_free(&model);
	return 0;
}

static u64 edgy_number(unsigned int *seed)
{
	static const unsigned char widths[] = { 0,  1,	3,  5,	6, 8,
						16, 31, 32, 48, 63 };
	u64 power = BIT_ULL(widths[rand_r(seed) % ARRAY_SIZE(widths)]);

	return rand_r(seed) % 16 ? power + rand_r(seed) % 3 - 1 : ~0ULL;
}

/* Few changes of bytes leave JSON valid, so most of ours replace one number. */
size_t LLVMFuzzerCustomMutator(u8 *data, size_t size, size_t max_size,
			       unsigned int seed)
{
	size_t start = size ? rand_r(&seed) % size : 0, end, length;
	char number[32];

	while (start < size && !(start && isdigit(data[start]) &&
				 strchr(":\" [", data[start - 1])))
		start++;
	for (end = start; end < size && isalnum(data[end]);)
		end++;
	length = snprintf(number, sizeof(number),
			  memchr(data + start, 'x', end - start) ? "0x%llx" :
								   "%llu",
			  edgy_number(&seed));
	if (start == size || size - (end - start) + length > max_size ||
	    rand_r(&seed) % 4 == 0)
		return LLVMFuzzerMutate(data, size, max_size);
	memmove(data + start + length, data + end, size - end);
	memcpy(data + start, number, length);
	return size - (end - start) + length;
}
