// SPDX-License-Identifier: GPL-2.0
/* The input is a guest's vmlinux or program, which the guest can make anything. */
#include "symbols.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct symbols symbols =
		load_symbols(symbols_load_elf, (struct input){ data, size });

	symbols_free(&symbols);
	return 0;
}
