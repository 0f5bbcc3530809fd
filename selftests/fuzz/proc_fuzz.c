// SPDX-License-Identifier: GPL-2.0
/* Each file that is opened, in /proc or in tracefs, holds the next part. */
#include "fuzz.h"
#include "measure/landmarks.h"
#include "source/proc.h"

static struct input rest;

/* The linker sends the command's calls here. None of them creates a file. */
int __wrap_open(const char *path, int flags, ...);
int __wrap_open64(const char *path, int flags, ...);
int __real_open(const char *path, int flags, ...);

int __wrap_open(const char *path, int flags, ...)
{
	return rest.data ? file_of(next_part(&rest)) :
			   __real_open(path, flags, 0644);
}

int __wrap_open64(const char *path, int flags, ...)
{
	return __wrap_open(path, flags);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct vcpu_thread *threads;
	struct vmm_process process;
	struct landmarks landmarks;
	char cpus[CPU_LIST_SIZE];

	rest = (struct input){ data, size };
	assert(proc_read_process(getpid(), &process));
	ASSERT_CLEAN(process.comm);
	ASSERT_CLEAN(process.name);
	proc_read_affinity(getpid(), cpus);
	assert(memchr(cpus, '\0', sizeof(cpus)));
	proc_running_cpu(getpid());

	landmarks_init(&landmarks, &arch_intel, 0);
	for_each(kind, &landmarks.kinds[0], NR_EXIT_KINDS)
		assert(!kind->tracepoint ||
		       kind->field_offset <= RING_RAW_BYTES - sizeof(u64));

	proc_vcpu_threads(getpid(), &threads);
	free(threads);
	rest.data = NULL;
	return 0;
}
