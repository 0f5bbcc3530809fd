// SPDX-License-Identifier: GPL-2.0
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "hostwide.h"
#include "inject.h"

#define FAULTS "/sys/kernel/debug/"
#define OWN_FAIL_NTH "/proc/thread-self/fail-nth"
#define FAIL_PROBE "vpmu_fail_probe"
#define FAIL_PROBE_NTH "/sys/module/" FAIL_PROBE "/parameters/nth"

bool can_fail_allocations(void)
{
	return !access(FAULTS "failslab/require-start", W_OK) &&
	       !access(FAULTS "fail_page_alloc", F_OK) &&
	       !access(FAULTS "fail_usercopy", F_OK);
}

bool can_fail_probes(void)
{
	return module_is_available(FAIL_PROBE);
}

static void write_number(const char *path, u64 number)
{
	char *text = format("%llu", number);

	write_file(path, text);
	free(text);
}

static long read_number(const char *path)
{
	char *text = __read_file(path);
	long number = text ? strtol(text, NULL, 10) : -1;

	free(text);
	return number;
}

struct span {
	u64 start, end;
};

/* The lowest text symbol above @floor whose line in kallsyms has @text, or lacks it. */
static u64 first_symbol(u64 floor, const char *text, bool has)
{
	FILE *symbols = fopen("/proc/kallsyms", "r");
	char line[1024], *type;
	u64 first = ~0ULL;

	if (!symbols)
		die("cannot open /proc/kallsyms");
	while (fgets(line, sizeof(line), symbols)) {
		u64 address = strtoull(line, &type, 16);

		if (address > floor && address < first &&
		    (type[1] == 't' || type[1] == 'T') &&
		    !!strstr(line, text) == has)
			first = address;
	}
	fclose(symbols);
	return first;
}

static u64 address_of(const char *name)
{
	u64 address = first_symbol(0, format(" %s\n", name), true);

	if (address == ~0ULL)
		die("/proc/kallsyms has no address for %s", name);
	return address;
}

static struct span function_span(const char *name)
{
	u64 start = address_of(name);

	return (struct span){ start, first_symbol(start, "\n", true) };
}

/* kallsyms also lists a module's freed init functions, which lie elsewhere. */
static struct span module_span(const char *name)
{
	char *text = read_file(format("/sys/module/%s/sections/.text", name));
	u64 start = strtoull(text, NULL, 16);

	return (struct span){ start, first_symbol(start, format("[%s]", name),
						  false) };
}

/* Modules lie on one side of the kernel's text. */
static struct span module_area(void)
{
	u64 start = address_of("_stext");

	if (module_span("vpmu").start > start)
		return (struct span){ address_of("_einittext"), ~0ULL };
	return (struct span){ BIT_ULL(63), start };
}

void inject_under(const char *module)
{
	/*
	 * After a failure in a cache's creation, the kernel dumps its stack and leaks a
	 * name. A slab needs new pages only now and then, which would shift the numbers
	 * of the later chances, so that a sweep could step over some.
	 */
	static const struct {
		const char *name, *spared;
	} kinds[] = {
		{ "failslab", "__kmem_cache_create_args" },
		{ "fail_page_alloc", "___slab_alloc" },
		{ "fail_usercopy", "__kmem_cache_create_args" },
	};
	struct span span = module ? module_span(module) : module_area();

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		struct span spared = function_span(kinds[i].spared);
		char *dir = format(FAULTS "%s", kinds[i].name);

		host_set(format("%s/verbose", dir), "0");
		host_set(format("%s/require-start", dir),
			 format("%#llx", span.start));
		host_set(format("%s/require-end", dir),
			 format("%#llx", span.end));
		write_number(format("%s/reject-start", dir), spared.start);
		write_number(format("%s/reject-end", dir), spared.end);
	}
	host_set(FAULTS "failslab/ignore-gfp-wait", "N");
	host_set(FAULTS "fail_page_alloc/ignore-gfp-wait", "N");
	host_set(FAULTS "fail_page_alloc/ignore-gfp-highmem", "N");
	host_set(FAULTS "fail_page_alloc/min-order", "0");
}

static void arm_this_thread(unsigned int nth)
{
	write_number(OWN_FAIL_NTH, nth);
}

static bool disarm_countdown(const char *path)
{
	bool failed = !read_number(path);

	write_number(path, 0);
	return failed;
}

static bool disarm_this_thread(void)
{
	return disarm_countdown(OWN_FAIL_NTH);
}

const struct injector in_this_thread = { arm_this_thread, disarm_this_thread };

static char *armed_workers[256];
static unsigned int nr_armed_workers;

static void arm_workers(unsigned int nth)
{
	char *number = format("%u", nth);
	glob_t names = {};

	glob("/proc/[0-9]*/comm", GLOB_NOSORT, NULL, &names);
	for (size_t i = 0; i < names.gl_pathc; i++) {
		char *name = __read_file(names.gl_pathv[i]);
		char *path = format(
			"%.*sfail-nth",
			(int)(strlen(names.gl_pathv[i]) - strlen("comm")),
			names.gl_pathv[i]);

		if (name && !strncmp(name, "kworker/", strlen("kworker/")) &&
		    nr_armed_workers < ARRAY_SIZE(armed_workers) &&
		    !__write_file(path, number))
			armed_workers[nr_armed_workers++] = path;
		else
			free(path);
		free(name);
	}
	globfree(&names);
	free(number);
}

static bool disarm_workers(void)
{
	bool failed = false;

	while (nr_armed_workers) {
		char *path = armed_workers[--nr_armed_workers];

		failed |= !read_number(path);
		__write_file(path, "0");
		free(path);
	}
	return failed;
}

const struct injector in_workers = { arm_workers, disarm_workers };

void inject_into_probes(void)
{
	module_load(FAIL_PROBE, "");
}

static void arm_probes(unsigned int nth)
{
	write_number(FAIL_PROBE_NTH, nth);
}

static bool disarm_probes(void)
{
	return disarm_countdown(FAIL_PROBE_NTH);
}

const struct injector in_probe_registration = { arm_probes, disarm_probes };
