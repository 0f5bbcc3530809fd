// SPDX-License-Identifier: GPL-2.0
/* The first byte chooses a CPU type, and the rest is a list of events or values. */
#include "events/decode.h"
#include "fuzz.h"

static void check_name_leads_back(const struct cpu_type *cpu,
				  const struct event *event)
{
	char name[EVENT_TEXT_MAX], error[EVENT_TEXT_MAX];
	struct event again;

	event_name(cpu, event->code, event->extra, name);
	assert_plain_text(name, strlen(name));
	assert(!event_parse(cpu, name, &again, error));
	assert(again.has_code &&
	       event_first_code(cpu, again.code) ==
		       event_first_code(cpu, select_code(cpu, event->code)));
}

/* doctor --event takes what perf does, groups and foreign PMUs included. */
static void parse_as_perf(const struct cpu_type *cpu, char *text)
{
	const struct event_scope scope = { cpu, .as_perf = true };
	const char *modifiers = "";
	char *members = event_group_open(text, &modifiers) ?: text;

	while ((text = event_list_next(&members))) {
		char whole[EVENT_TEXT_MAX], error[EVENT_TEXT_MAX] = "";
		struct event event;

		event_add_modifiers(text, modifiers, whole);
		if (event_parse_in(&scope, whole, &event, error))
			assert(*error && memchr(error, '\0', sizeof(error)));
	}
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	const struct cpu_type *cpu;
	char *list, *rest, *text;
	size_t nr_types = 1;

	if (!size)
		return 0;
	while (cpu_type_at(nr_types))
		nr_types++;
	/* One value in the range stands for a CPU that is not in the list. */
	cpu = cpu_type_at(data[0] % (nr_types + 1)) ?: &arch_unknown.any_model;
	list = must(strndup((const char *)data + 1, size - 1));
	for (rest = list; (text = event_list_next(&rest));) {
		char error[EVENT_TEXT_MAX] = "";
		struct decoded decoded = {};
		struct event event;

		decode(cpu, text, &decoded);
		if (event_parse(cpu, text, &event, error))
			assert(*error && memchr(error, '\0', sizeof(error)));
		else if (event.has_code)
			check_name_leads_back(event.cpu, &event);
		parse_as_perf(cpu, text);
	}
	free(list);
	return 0;
}
