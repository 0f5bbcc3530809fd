// SPDX-License-Identifier: GPL-2.0
/* The input is a VMM's command line. Line feeds divide its arguments too. */
#include "fuzz.h"
#include "model/vmm.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct vmm_process process = { .pid = 41, .comm = "qemu" };
	/* It has no byte to spare, so that a read past its end is seen. */
	char *cmdline = must(malloc(size ?: 1));

	for (size_t i = 0; i < size; i++)
		cmdline[i] = data[i] == '\n' ? '\0' : (char)data[i];
	vmm_parse_cmdline(&process, cmdline, size);
	ASSERT_CLEAN(process.name);
	ASSERT_CLEAN(process.uuid);
	ASSERT_CLEAN(process.alias);
	assert(*process.name && process.pid == 41);
	assert(!strpbrk(process.uuid, "ABCDEF"));
	free(cmdline);
	return 0;
}
