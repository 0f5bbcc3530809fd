// SPDX-License-Identifier: GPL-2.0
/* Finding where a guest's kernel is, on kernels whose layout is made up. */
#include <stdlib.h>

#include "harness.h"
#include "measure/kaslr.h"
#include "model/model.h"

#define X86_TEXT 0xffffffff81000000ULL
#define ARM64_TEXT 0xffff800080010000ULL
#define MIB (1ULL << 20)
#define NR_FUNCTIONS 20000
#define NR_SAMPLED 200
#define PADDING 16

enum {
	HALT,
	TIMER
};

/* The places of the functions that make those two kinds of exit. */
static const size_t exits_at[] = { [HALT] = NR_FUNCTIONS - 9, [TIMER] = 40 };

static struct symbols kernel;
static struct landmarks landmarks;
static u64 sampled[NR_SAMPLED], offset;

static const struct symbol *function(size_t index)
{
	return &kernel.list[2 * index + 1];
}

/* Builds differ in the sizes of their functions, from @same_until on. */
static void build(u64 text, const char *halt, size_t same_until)
{
	symbols_free(&kernel);
	for (size_t i = 0; i < NR_FUNCTIONS; i++) {
		u64 size = 16 * (1 + (i < same_until ? i % 30 :
						       test_random_below(30)));
		const char *name = i == exits_at[HALT]	? halt :
				   i == exits_at[TIMER] ? "native_write_msr" :
							  "work";

		*ARRAY_APPEND(kernel.list, kernel.count) =
			(struct symbol){ text, PADDING,
					 xasprintf("__pfx_%s", name) };
		*ARRAY_APPEND(kernel.list, kernel.count) =
			(struct symbol){ text + PADDING, size, xstrdup(name) };
		text += PADDING + size;
	}
}

/* A guest runs the kernel that was last built, and makes the exits in @kinds. */
static void run(const struct arch *arch, u64 moved_by, unsigned int kinds)
{
	landmarks = (struct landmarks){ known_exits_of(arch) };
	for (size_t kind = 0; kind < ARRAY_SIZE(exits_at); kind++) {
		landmarks.kinds[kind].addresses[0] =
			function(exits_at[kind])->start + 7 + moved_by;
		landmarks.kinds[kind].count = kinds >> kind & 1;
	}
	for_each(address, &sampled[0], NR_SAMPLED) {
		const struct symbol *hot =
			function(test_random_below(NR_FUNCTIONS));

		*address = hot->start + test_random_below(hot->size) + moved_by;
	}
}

static enum symbols_fit fit(void)
{
	return kaslr_find(&kernel, &landmarks, sampled, NR_SAMPLED, &offset);
}

TEST(one_exit_gives_the_offset)
{
	build(X86_TEXT, "pv_native_safe_halt", 0);
	for (int round = 0; round < 12; round++) {
		u64 moved_by = (test_random_below(400) - 8) * 2 * MIB;

		run(&arch_intel, moved_by, 1 + round % 3);
		CHECK_EQ(fit(), SYMBOLS_FIT);
		CHECK_EQ(offset, moved_by);
	}
	run(&arch_amd, 0, 0);
	CHECK_EQ(fit(), SYMBOLS_UNCHECKED);
}

TEST(another_build_does_not_fit_though_it_starts_alike)
{
	for (int round = 0; round < 6; round++) {
		build(X86_TEXT, "pv_native_safe_halt", 100);
		run(&arch_intel, 6 * MIB, 1 + round % 3);
		build(X86_TEXT, "pv_native_safe_halt", 100);
		CHECK_EQ(fit(), SYMBOLS_MISFIT);
	}
}

TEST(a_busy_arm64_guest_fits_only_where_boots_cannot_overlap)
{
	build(ARM64_TEXT, "cpu_do_idle", 0);
	run(&arch_arm64, 0x2a3b4c5d0000, 1 << HALT);
	CHECK_EQ(fit(), SYMBOLS_FIT);
	CHECK_EQ(offset, 0x2a3b4c5d0000);
	run(&arch_arm64, 0x2a3b4c5d0000, 0);
	CHECK_EQ(fit(), SYMBOLS_UNCHECKED);

	build(ARM64_TEXT + 0x2a3b4c5d0000, "cpu_do_idle", 0);
	run(&arch_arm64, 0, 0);
	CHECK_EQ(fit(), SYMBOLS_FIT);
	build(ARM64_TEXT + MIB, "cpu_do_idle", 0);
	run(&arch_arm64, -MIB, 0);
	CHECK_EQ(fit(), SYMBOLS_UNCHECKED);
}

/* Samples all over a few functions, and no exit. */
static void run_busily(void)
{
	size_t count = 0;

	run(&arch_arm64, 0, 0);
	for (size_t i = 0; count < NR_SAMPLED; i += 500 + test_random_below(99))
		for (u64 at = 0; at < function(i)->size && count < NR_SAMPLED;
		     at += 16)
			sampled[count++] = function(i)->start + at;
}

TEST(a_busy_guest_without_kaslr_fits_its_own_build_only)
{
	for (int round = 0; round < 6; round++) {
		build(ARM64_TEXT, "cpu_do_idle", 100);
		run_busily();
		CHECK_EQ(fit(), SYMBOLS_FIT);
		build(ARM64_TEXT, "cpu_do_idle", 100);
		CHECK_EQ(fit(), SYMBOLS_UNCHECKED);
	}
	symbols_free(&kernel);
}

static u64 tracepoint_with_address_at(const char *number)
{
	char *format = xasprintf(
		"name: kvm_exit\nID: 12\n\tfield:unsigned long rip;\toffset:%s;\n",
		number);
	struct landmark_list list = {};

	landmarks_parse_format(&list, format, "rip");
	free(format);
	return list.tracepoint;
}

TEST(a_tracepoint_is_used_only_if_a_sample_holds_its_address)
{
	CHECK_EQ(tracepoint_with_address_at("16"), 12);
	CHECK_EQ(tracepoint_with_address_at("4096"), 0);
	CHECK_EQ(tracepoint_with_address_at("18446744073709551615"), 0);
}
