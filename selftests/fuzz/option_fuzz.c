// SPDX-License-Identifier: GPL-2.0
/* The input is an option's value: a time, a number, a list of them, or a name. */
#include "doctor/since.h"
#include "fuzz.h"
#include "util/parse.h"

#define COLUMNS 8

static void check_times(const char *text)
{
	const struct model model = { .time_ns = 1000 * NSEC_PER_SEC,
				     .unix_time = 1700000000 };
	u64 ns;

	if (parse_duration(text, NSEC_PER_SEC, &ns))
		assert(ns < BIT_ULL(62));
	if (!since_parse(&model, text, &ns))
		assert(ns <= model.time_ns);
}

static void check_numbers(const char *text)
{
	struct ranges ranges = {};
	bool is_list = parse_ranges(text, &ranges);
	u64 number;

	for_each(range, ranges.at, ranges.count)
		assert(range->first <= range->last);
	if (parse_u64(text, &number))
		assert(is_list && ranges_contain(&ranges, number));
	free(ranges.at);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	char *text = must(strndup((const char *)data, size));

	check_times(text);
	check_numbers(text);
	text_shorten(text_clean(text), COLUMNS);
	assert_clean(text, strlen(text) + 1);
	assert(text_width(text) <= COLUMNS);
	free(text);
	return 0;
}
