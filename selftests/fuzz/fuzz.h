/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SELFTEST_FUZZ_H
#define SELFTEST_FUZZ_H

/* The sanitizer's stack trace names the line of a failed assertion. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "util/text.h"
#include "util/util.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);
size_t LLVMFuzzerCustomMutator(u8 *data, size_t size, size_t max_size,
			       unsigned int seed);
size_t LLVMFuzzerMutate(u8 *data, size_t size, size_t max_size);

/* No input may make the command send a terminal anything but text. */
static inline void assert_plain_text(const char *text, size_t length)
{
	for (size_t i = 0; i < length; i++) {
		u8 byte = text[i];

		assert(byte >= ' ' || byte == '\n' || byte == '\t');
		assert(byte != 0x7f);
	}
}

/* A string in the model ends within its array, and is safe to show. */
static inline void assert_clean(const char *text, size_t size)
{
	char *copy;

	assert(memchr(text, '\0', size));
	copy = text_clean(xstrdup(text));
	assert(!strcmp(copy, text));
	assert_plain_text(text, strlen(text));
	free(copy);
}

#define ASSERT_CLEAN(array) assert_clean(array, sizeof(array))

/* Form feeds divide an input into parts. Those after the last are empty. */
struct input {
	const u8 *data;
	size_t size;
};

static inline struct input next_part(struct input *rest)
{
	const u8 *end = memchr(rest->data, '\f', rest->size);
	struct input part = { rest->data,
			      end ? (size_t)(end - rest->data) : rest->size };

	rest->data += part.size + !!end;
	rest->size -= part.size + !!end;
	return part;
}

/* The caller frees it. */
static inline char *next_text(struct input *rest)
{
	struct input part = next_part(rest);

	return must(strndup((const char *)part.data, part.size));
}

/* Returns a descriptor, at the start of a file that holds @input. */
static inline int file_of(struct input input)
{
	int fd = memfd_create("input", 0);

	assert(pwrite(fd, input.data, input.size, 0) == (ssize_t)input.size);
	return fd;
}

#endif
