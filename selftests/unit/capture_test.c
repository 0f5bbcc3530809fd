// SPDX-License-Identifier: GPL-2.0
/* The capture format, and the views of whatever a capture may hold. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness.h"
#include "source/capture.h"
#include "source/schema.h"
#include "util/file.h"
#include "view/capture.h"
#include "view/list.h"
#include "view/metrics.h"
#include "view/show.h"
#include "view/table.h"
#include "view/top.h"
#include "view/trace.h"

#define FIXTURE "fixtures/format-1.json"

/* Small numbers hit the enums, and the extremes hit the arithmetic. */
static u64 any_number(void)
{
	static const u64 special[] = { 0, ~0ULL, BIT_ULL(63), 0x1a6, 0x4301b7 };
	u64 choice = test_random_below(ARRAY_SIZE(special) + 6);

	if (choice < ARRAY_SIZE(special))
		return special[choice];
	return choice % 3 ? test_random_below(11) : test_random();
}

static void fill_text(char *text, size_t size)
{
	size_t length = test_random_below(size);

	for (size_t i = 0; i < length; i++)
		text[i] = (char)(1 + test_random_below(255));
	text_clean(text);
}

static void fill(const struct member *member, char *parent)
{
	for (; member && member->key; member++) {
		size_t *count = (size_t *)(parent + member->count_offset);
		char *at = parent + member->offset;
		u64 number = member->kind == MEMBER_BOOL ? test_random() & 1 :
							   any_number();

		if (member->kind == MEMBER_ARRAY)
			for (u64 n = test_random_below(4); n; n--)
				fill(member->members,
				     array_append(at, (*count)++,
						  member->size));
		else if (member->kind == MEMBER_VARIANT)
			fill(member->variant(parent), parent);
		else if (member->members)
			fill(member->members, at);
		else if (member->kind == MEMBER_TEXT)
			fill_text(at, member->size);
		else if (member->kind == MEMBER_OUTCOMES)
			((u64 *)at)[test_random_below(VPMU_NR_OUTCOMES)] =
				number;
		else
			memcpy(at, &number, member->size);
	}
}

static void make_vcpu_valid(struct vcpu *vcpu)
{
	for_each_counter(counter, vcpu) {
		counter->id %= 64;
		counter->width %= 65;
	}
	for_each(history, vcpu->counter_totals, vcpu->nr_counter_totals)
		history->id %= 64;
	for (size_t i = 1; i < vcpu->nr_records; i++)
		vcpu->log[i].seq = vcpu->log[0].seq + i;
}

static struct model random_model(void)
{
	struct model model = {};

	fill(model_schema, (char *)&model);
	model.module = MODULE_LOADED;
	model.status.vendor = 1 + test_random_below(3);
	model.host.family = 6;
	model.host.model = 0x55;
	for_each_vm(vm, &model) {
		vm->info.id = vm - model.vms;
		for_each_vcpu(vcpu, vm) {
			vcpu->info.id = vcpu - vm->vcpus;
			make_vcpu_valid(vcpu);
		}
	}
	return model;
}

static void print_all_views(const struct model *model)
{
	struct top_data top = { .before = *model, .now = *model };
	const struct top_view view = { .depth = DEPTH_COUNTERS };
	char *metrics;

	list_print_text(model);
	list_print_json(model);
	show_print_text(model, false);
	show_print_text(model, true);
	show_print_json(model);
	trace_print(&(struct trace_view){}, model);
	trace_print(&(struct trace_view){ .json = true }, model);

	diagnose(&top.now, 0, &top.diagnosis);
	puts(top_summary(&view, &top).s);
	table_print(top_table(&view, &top), 0);
	metrics = metrics_format(&top.now, &top.diagnosis, METRICS_PER_VCPU);
	puts(metrics);
	free(metrics);
	diagnosis_free(&top.diagnosis);
}

static char *all_views(const struct model *model)
{
	FILE *real = stdout;
	size_t length;
	char *text;

	stdout = must(open_memstream(&text, &length));
	print_all_views(model);
	fclose(stdout);
	stdout = real;
	return text;
}

static bool is_safe_for_a_terminal(const char *text)
{
	for (; *text; text++)
		if (*text != '\n' && (unsigned char)*text < ' ')
			return false;
	return true;
}

TEST(any_model_comes_back_and_looks_the_same)
{
	for (int round = 0; round < 150; round++) {
		struct model model = random_model(), copy = {};
		char *text = capture_format(&model), *again, *view, *its_view;

		CHECK_EQ(capture_parse("x", text, strlen(text), &copy), 0);
		again = capture_format(&copy);
		CHECK(!strcmp(text, again));

		view = all_views(&model);
		its_view = all_views(&copy);
		CHECK(!strcmp(view, its_view));
		CHECK(is_safe_for_a_terminal(view));

		free(text);
		free(again);
		free(view);
		free(its_view);
		model_free(&model);
		model_free(&copy);
	}
}

/* The copy has no NUL after it, so reading past the end is caught. */
static bool loads(const char *text, size_t length)
{
	char *exact = memcpy(xcalloc(length, 1), text, length);
	struct model model = {};
	bool loaded = !capture_parse("FILE", exact, length, &model);

	if (loaded)
		free(all_views(&model));
	model_free(&model);
	free(exact);
	return loaded;
}

TEST(a_capture_cut_anywhere_is_called_truncated)
{
	char *text = must(file_read(FIXTURE, 1 << 20, NULL));
	size_t length = strrchr(text, '}') - text;

	CHECK(loads(text, length + 1));
	for (size_t cut = 1; cut <= length; cut += 1 + test_random_below(200)) {
		CHECK(!loads(text, cut));
		CHECK_CONTAINS(test_stderr(), "FILE is truncated");
	}
	free(text);
}

TEST(a_damaged_capture_loads_or_is_refused_with_a_reason)
{
	static const char alphabet[] = "0123456789-\"{}[],:xe.\\\0\xff";
	size_t length, accepted = 0;
	char *text = must(file_read(FIXTURE, 1 << 20, &length));

	for (int round = 0; round < 600; round++) {
		size_t at = test_random_below(length);
		char old;

		/* Most bytes are indentation. */
		at += strspn(text + at, " \n");
		old = text[at];
		text[at] = alphabet[test_random_below(sizeof(alphabet))];
		if (loads(text, length))
			accepted++;
		else
			CHECK_CONTAINS(test_stderr(), "vpmu: FILE is ");
		text[at] = old;
	}
	CHECK(accepted > 0 && accepted < 300);
	free(text);
}

TEST(short_logs_leave_their_room_to_a_long_one)
{
	const size_t lengths[] = { 10, CAPTURE_MAX_RECORDS, 30 };
	struct model model = {};
	struct vm *vm = ARRAY_APPEND(model.vms, model.nr_vms);

	for_each(length, lengths, ARRAY_SIZE(lengths)) {
		struct vcpu *vcpu = ARRAY_APPEND(vm->vcpus, vm->nr_vcpus);

		while (vcpu->nr_records < *length)
			ARRAY_APPEND(vcpu->log, vcpu->nr_records);
	}
	CHECK_EQ(capture_trim_logs(&model), 10 + 30);
	CHECK_EQ(vm->vcpus[1].nr_records, CAPTURE_MAX_RECORDS - 10 - 30);
	model_free(&model);
}

TEST(long_logs_keep_their_newest_records)
{
	struct model model = {};
	struct vm *vm = ARRAY_APPEND(model.vms, model.nr_vms);
	size_t kept = 0, length = CAPTURE_MAX_RECORDS / 4;

	while (vm->nr_vcpus < 5) {
		struct vcpu *vcpu = ARRAY_APPEND(vm->vcpus, vm->nr_vcpus);

		for (size_t seq = 0; seq < length; seq++)
			ARRAY_APPEND(vcpu->log, vcpu->nr_records)->seq = seq;
	}
	kept = 5 * length - capture_trim_logs(&model);
	CHECK(kept <= CAPTURE_MAX_RECORDS && kept + 5 > CAPTURE_MAX_RECORDS);
	for_each_vcpu(vcpu, vm) {
		CHECK_EQ(vcpu->nr_records, kept / 5);
		CHECK_EQ(vcpu->log[0].seq, length - kept / 5);
	}
	model_free(&model);
}
