// SPDX-License-Identifier: GPL-2.0
/*
 * The parts are a guest's /proc/kallsyms, the addresses of its exits of each kind,
 * and those of its samples. The guest can choose them all.
 */
#include "measure/kaslr.h"
#include "model/model.h"
#include "symbols.h"

#define MAX_SAMPLES 256

/* Takes those hexadecimal numbers that are higher than the one before. */
static size_t next_addresses(struct input *rest, u64 *addresses, size_t room)
{
	char *text = next_text(rest), *at = text;
	size_t count = 0;

	while (at && count < room) {
		u64 address = strtoull(strsep(&at, " "), NULL, 16);

		if (address > (count ? addresses[count - 1] : 0))
			addresses[count++] = address;
	}
	free(text);
	return count;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	const struct arch *arches[] = { &arch_intel, &arch_amd, &arch_arm64 };
	struct input rest = { data, size };
	struct symbols symbols =
		load_symbols(symbols_load_kallsyms, next_part(&rest));
	struct landmarks landmarks = {};
	u64 sampled[MAX_SAMPLES];
	size_t nr_sampled;

	for_each(kind, &landmarks.kinds[0], NR_EXIT_KINDS)
		kind->count =
			next_addresses(&rest, kind->addresses, MAX_LANDMARKS);
	nr_sampled = next_addresses(&rest, sampled, MAX_SAMPLES);
	for (size_t i = 0; symbols.count && i < ARRAY_SIZE(arches); i++) {
		u64 offset = 0;

		landmarks.exits = known_exits_of(arches[i]);
		if (kaslr_find(&symbols, &landmarks, sampled, nr_sampled,
			       &offset) != SYMBOLS_FIT)
			assert(!offset);
		assert(!(offset % landmarks.exits->step));
	}
	symbols_free(&symbols);
	return 0;
}
