// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "measure/counter.h"
#include "measure/landmarks.h"
#include "util/file.h"

#define FORMAT_LIMIT (1 << 20)
/* An event switches itself off after so many. They fit in one page. */
#define EXITS_AT_A_TIME 24

static char *read_format(const char *tracepoint)
{
	static const char *const roots[] = { "/sys/kernel/tracing",
					     "/sys/kernel/debug/tracing" };
	char path[128], *text = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(roots) && !text; i++) {
		snprintf(path, sizeof(path), "%s/events/kvm/%s/format",
			 roots[i], tracepoint);
		text = file_read(path, FORMAT_LIMIT, NULL);
	}
	return text;
}

static u64 number_after(const char *text, const char *words)
{
	const char *at = strstr(text, words);

	return at ? strtoull(at + strlen(words), NULL, 10) : 0;
}

void landmarks_parse_format(struct landmark_list *list, const char *format,
			    const char *address_field)
{
	char field[64];

	snprintf(field, sizeof(field), " %s;\toffset:", address_field);
	list->field_offset = number_after(format, field);
	if (list->field_offset &&
	    list->field_offset <= RING_RAW_BYTES - sizeof(u64))
		list->tracepoint = number_after(format, "\nID: ");
}

void landmarks_init(struct landmarks *landmarks, const struct arch *arch,
		    u64 lowest)
{
	const struct known_exits *exits = known_exits_of(arch);

	*landmarks = (struct landmarks){ exits, lowest };
	for (size_t i = 0; exits && i < NR_EXIT_KINDS; i++) {
		struct landmark_list *list = &landmarks->kinds[i];
		char *format = read_format(exits->kinds[i].tracepoint);

		if (!format) {
			landmarks->error = errno;
			continue;
		}
		landmarks_parse_format(list, format, exits->address_field);
		free(format);
	}
}

static int open_kind(struct lookout *lookout, const struct landmarks *landmarks,
		     size_t kind, s32 tid)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_TRACEPOINT,
		.config = landmarks->kinds[kind].tracepoint,
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_RAW,
		.disabled = 1,
	};
	int fd = counter_open(&attr, tid, NO_LEADER), err;
	char filter[256];

	if (fd < 0)
		return errno;
	snprintf(filter, sizeof(filter), "(%s) && %s >= %#llx",
		 landmarks->exits->kinds[kind].filter,
		 landmarks->exits->address_field, landmarks->lowest);
	if (!ioctl(fd, PERF_EVENT_IOC_SET_FILTER, filter) &&
	    ring_try_map(&lookout->rings[kind], fd, 0)) {
		lookout->fds[kind] = fd;
		ioctl(fd, PERF_EVENT_IOC_REFRESH, EXITS_AT_A_TIME);
		return 0;
	}
	err = errno;
	close(fd);
	return err;
}

void lookout_open(struct lookout *lookout, struct landmarks *landmarks, s32 tid)
{
	for (size_t kind = 0; kind < NR_EXIT_KINDS; kind++) {
		int err = landmarks->kinds[kind].tracepoint ?
				  open_kind(lookout, landmarks, kind, tid) :
				  0;

		if (err && err != ESRCH)
			landmarks->error = err;
	}
}

static void add_landmark(struct landmark_list *list, u64 address)
{
	for (size_t i = 0; i < list->count; i++)
		if (list->addresses[i] == address)
			return;
	if (list->count < MAX_LANDMARKS)
		list->addresses[list->count++] = address;
}

void lookout_collect(struct lookout *lookout, struct landmarks *landmarks)
{
	for (size_t kind = 0; kind < NR_EXIT_KINDS; kind++) {
		struct landmark_list *list = &landmarks->kinds[kind];
		struct ring_record record;
		unsigned long taken = 0;
		u64 address;

		while (ring_next(&lookout->rings[kind], &record)) {
			if (record.header.type != PERF_RECORD_SAMPLE)
				continue;
			memcpy(&address, record.raw.data + list->field_offset,
			       sizeof(address));
			add_landmark(list, address);
			taken++;
		}
		if (taken)
			ioctl(lookout->fds[kind], PERF_EVENT_IOC_REFRESH,
			      taken);
	}
}

void lookout_close(struct lookout *lookout)
{
	for (size_t kind = 0; kind < NR_EXIT_KINDS; kind++) {
		if (!lookout->rings[kind].page)
			continue;
		ring_unmap(&lookout->rings[kind]);
		close(lookout->fds[kind]);
	}
}
