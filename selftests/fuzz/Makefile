# SPDX-License-Identifier: GPL-2.0
#
# make [O=DIR] [FUZZERS="NAME..."] [FUZZ_SECONDS=60] [FUZZ_SEED=1]
#
# Runs each NAME_fuzz.c under libFuzzer, AddressSanitizer and
# UndefinedBehaviorSanitizer. It starts from its seeds and from what earlier
# runs have left in DIR/corpus/NAME/. To repeat a failure, give DIR/NAME_fuzz
# the file that it saved.

O ?= ../../build/fuzz
FUZZERS ?= $(patsubst %_fuzz.c,%,$(wildcard *_fuzz.c))
FUZZ_SECONDS ?= 60
FUZZ_SEED ?= 1
CLANG ?= clang

out := $(abspath $(O))
sanitize := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
tools := $(MAKE) -s --no-print-directory -C ../../tools O=$(out)/tools \
	CC=$(CLANG) CFLAGS='$(sanitize) -fsanitize=fuzzer-no-link'
cflags := $(shell $(tools) print-cflags) $(sanitize) -fsanitize=fuzzer
libs := $(shell $(tools) print-libs)

fixtures := ../unit/fixtures
seeds_capture := $(fixtures) $(out)/seeds/capture
seeds_elf := $(out)/seeds/elf
flags_proc := -Wl,--wrap=open,--wrap=open64

run: $(FUZZERS:%=run-%)

run-%: $(out)/%_fuzz
	@mkdir -p $(out)/corpus/$*
	@echo '  FUZZ    $*'
	@$< -seed=$(FUZZ_SEED) -max_total_time=$(FUZZ_SECONDS) -timeout=20 \
		-close_fd_mask=2 -artifact_prefix=$(out)/$*- \
		$(out)/corpus/$* $(or $(seeds_$*),seeds/$*) \
		>$(out)/$*.log 2>&1 || \
		{ tail -n 60 $(out)/$*.log; exit 1; }
	@tail -n 1 $(out)/$*.log

run-capture: $(out)/seeds/capture/current.json
run-elf: $(out)/seeds/elf/program

# A seed that does not load would lead nowhere, so the command tries it.
$(out)/seeds/capture/current.json: $(fixtures)/format-1.json \
		$(fixtures)/history.jq seeds/capture.jq $(out)/tools/libvpmu.a
	@mkdir -p $(@D)
	@jq -f $(fixtures)/history.jq $< | jq -c -f seeds/capture.jq >$@
	@$(out)/tools/vpmu history --from $@ >/dev/null

$(out)/seeds/elf/program:
	@mkdir -p $(@D)
	@echo 'int data; void start_kernel(void) {} void _start(void) {}' | \
		$(CLANG) -x c -nostdlib -shared -Wl,-z,noseparate-code,-z,norelro \
		-o $@ -

$(out)/tools/libvpmu.a: FORCE
	+@$(tools)

$(out)/%_fuzz: %_fuzz.c $(wildcard *.h) $(out)/tools/libvpmu.a
	@$(CLANG) $(cflags) $(flags_$*) -o $@ $< $(out)/tools/libvpmu.a $(libs)

.PHONY: run FORCE
.DELETE_ON_ERROR:
.PRECIOUS: $(out)/%_fuzz
