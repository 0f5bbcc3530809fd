/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SELFTEST_FUZZ_SYMBOLS_H
#define SELFTEST_FUZZ_SYMBOLS_H

#include <stdio.h>

#include "fuzz.h"
#include "measure/symbols.h"

/* Returns what @load makes of a file that holds @input, after checking it. */
static inline struct symbols load_symbols(int (*load)(struct symbols *symbols,
						      const char *path),
					  struct input input)
{
	struct symbols symbols = {};
	int fd = file_of(input);
	char path[32];

	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	if (load(&symbols, path))
		assert(!symbols.count);
	close(fd);
	for (size_t i = 0; i < symbols.count; i++) {
		const struct symbol *symbol = &symbols.list[i];

		assert_plain_text(symbol->name, strlen(symbol->name));
		assert(!i || symbol[-1].start < symbol->start);
		assert(symbols_find(&symbols, symbol->start) == symbol);
		assert(symbols_find(&symbols, symbol->start + symbol->size) !=
		       symbol);
	}
	return symbols;
}

#endif
