/* SPDX-License-Identifier: GPL-2.0 */
/* The addresses at which a guest's kernel makes exits of known kinds. */
#ifndef VPMU_MEASURE_LANDMARKS_H
#define VPMU_MEASURE_LANDMARKS_H

#include "arch/exits.h"
#include "measure/ring.h"

#define MAX_LANDMARKS 64

struct landmarks {
	const struct known_exits *exits; /* NULL if none are looked for */
	u64 lowest; /* no address of the kernel is below it */
	int error; /* the errno with which a tracepoint could not be used */
	struct landmark_list {
		u64 addresses[MAX_LANDMARKS]; /* all different */
		size_t count;

		/* private: */
		u64 tracepoint, field_offset;
	} kinds[NR_EXIT_KINDS];
};

/* The tracepoint events of one thread. */
struct lookout {
	struct ring rings[NR_EXIT_KINDS];
	int fds[NR_EXIT_KINDS]; /* only where there is a ring */
};

/* Takes a tracepoint from its format file, if a sample can hold the address. */
void landmarks_parse_format(struct landmark_list *list, const char *format,
			    const char *address_field);

/* These are silent. What fails only leaves @landmarks with fewer. */
void landmarks_init(struct landmarks *landmarks, const struct arch *arch,
		    u64 lowest);
void lookout_open(struct lookout *lookout, struct landmarks *landmarks,
		  s32 tid);
/* Takes the few exits that were recorded, and asks for as many more. */
void lookout_collect(struct lookout *lookout, struct landmarks *landmarks);
void lookout_close(struct lookout *lookout);

#endif
