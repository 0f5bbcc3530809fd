/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Types, memory, clocks and errors.
 *
 * A function that can fail prints the reason itself, with fail(), and returns
 * -1 or NULL, unless its comment says that it is silent.
 */
#ifndef VPMU_UTIL_UTIL_H
#define VPMU_UTIL_UTIL_H

#include <linux/types.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;
typedef __s32 s32;
typedef __s64 s64;

#define VPMU_TOOL_VERSION "1.1"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define BIT_ULL(n) (1ULL << (n))
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#define __printf(fmt, args) __attribute__((__format__(printf, fmt, args)))

#define NSEC_PER_USEC 1000ULL
#define NSEC_PER_MSEC 1000000ULL
#define NSEC_PER_SEC 1000000000ULL

enum exit_status {
	STATUS_OK = 0,
	STATUS_FAULT = 1, /* doctor or check found a fault */
	STATUS_ERROR = 2, /* usage or failure */
};

/* These print "vpmu: MESSAGE" on stderr, made safe for a terminal. */
__printf(1, 2) void notice(const char *fmt, ...);
__printf(1, 2) int fail(const char *fmt, ...);
__printf(1, 2) _Noreturn void die(const char *fmt, ...);

/* Keeps those messages off a screen that is being drawn on, until later. */
void messages_hold(void);
void messages_release(void);

/* These end the program when memory runs out. */
void *must(void *allocated);
void *xcalloc(size_t count, size_t size);
void *xreallocarray(void *old, size_t count, size_t size);
char *xstrdup(const char *text);
__printf(1, 0) char *xvasprintf(const char *fmt, va_list args);
__printf(1, 2) char *xasprintf(const char *fmt, ...);

/*
 * Adds a zeroed element to an array that began as NULL with a count of 0, and
 * returns it. Earlier elements may move.
 */
#define ARRAY_APPEND(array, count) \
	((typeof(array))array_append(&(array), (count)++, sizeof(*(array))))
void *array_append(void *array_pointer, size_t count, size_t size);

/* CLOCK_MONOTONIC, which the module's records use too. */
u64 now_ns(void);

#endif
