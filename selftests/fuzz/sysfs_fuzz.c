// SPDX-License-Identifier: GPL-2.0
/*
 * The parts are an event, the name and text of a file in a PMU's events folder,
 * those of one in its format folder, and /proc/cpuinfo.
 */
#include "events/decode.h"
#include "fuzz.h"
#include "source/host.h"

static struct pmu_file next_file(struct input *rest)
{
	char *name = next_text(rest), *text = next_text(rest);
	struct pmu_file file;

	TEXT_COPY(file.name, name);
	TEXT_COPY(file.text, text);
	free(name);
	free(text);
	return file;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct input rest = { data, size };
	char *text = next_text(&rest), error[EVENT_TEXT_MAX] = "";
	struct pmu_file alias = next_file(&rest), format = next_file(&rest);
	struct core_pmu pmu = {
		.name = "cpu",
		.type = PERF_TYPE_RAW,
		.events = &alias,
		.nr_events = 1,
		.formats = &format,
		.nr_formats = 1,
	};
	struct host host = { .pmus = &pmu, .nr_pmus = 1 };
	char *cpuinfo = next_text(&rest);
	struct decoded decoded = {};
	struct event event;

	host_parse_cpuinfo(&host, cpuinfo);
	ASSERT_CLEAN(host.cpu_name);
	if (event_parse_for_host(&host, text, &event, error))
		assert(*error && memchr(error, '\0', sizeof(error)));
	if (!decode_for_host(&host, text, &decoded)) {
		ASSERT_CLEAN(decoded.name);
		ASSERT_CLEAN(decoded.raw);
	}
	free(cpuinfo);
	free(text);
	return 0;
}
