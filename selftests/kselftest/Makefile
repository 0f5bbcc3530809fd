# SPDX-License-Identifier: GPL-2.0
#
# make KSRC=DIR [OUTPUT=DIR] [ARCH=..] [ONLY='module_log doctor'] [all]
# make KSRC=DIR INSTALL_PATH=DIR install
#
# GROUP/NAME_test.c and GROUP/ARCH/NAME_test.c become GROUP_NAME_test. Other
# sources beside them are helpers for that group, and GROUP/build.mk may add
# rules. ONLY keeps the programs whose names start with one of its words.

OUTPUT ?= $(abspath ../../build/kselftest)
ARCH ?= $(shell uname -m)
PKG_CONFIG ?= pkg-config

framework := $(KSRC)/tools/testing/selftests
ifeq ($(wildcard $(framework)/lib.mk),)
$(error KSRC= must name a kernel source tree, which has the kselftest framework)
endif
ifeq ($(shell grep -l 'int exit_code' $(framework)/kselftest_harness.h),)
$(error The kselftest harness in $(KSRC) is too old: use Linux 6.9 or later, \
	whichever kernel runs the tests)
endif

arch := $(patsubst x86_64,x86,$(patsubst aarch64,arm64,$(ARCH)))
ifeq ($(wildcard lib/$(arch)),)
$(error The tests run on x86_64 and arm64, not on $(ARCH))
endif

sources_of = $(sort $(wildcard $(1)/*.[cS] $(1)/$(arch)/*.[cS]))
object_of = $(patsubst %,$(OUTPUT)/%.o,$(basename $(1)))
group_of = $(firstword $(subst /, ,$(1)))
program_of = $(call group_of,$(1))_$(basename $(notdir $(1)))
helpers_of = $(call object_of,$(filter-out %_test.c,$(call sources_of,$(1))))

groups := $(filter-out lib,$(patsubst %/,%,$(sort $(wildcard */))))
sources := $(foreach dir,lib $(groups),$(call sources_of,$(dir)))
tests := $(filter %_test.c,$(sources))

TEST_GEN_PROGS := $(sort $(foreach test,$(tests),$(call program_of,$(test))))
TEST_GEN_PROGS := $(filter $(or $(ONLY:=%),%),$(TEST_GEN_PROGS))
ifeq ($(TEST_GEN_PROGS),)
$(error No test's name starts with ONLY=$(ONLY); the groups are: $(groups))
endif
EXTRA_CLEAN := $(addprefix $(OUTPUT)/,lib $(groups) *.a)

# Guests run the program's own code, at its link address and without a C library.
CFLAGS += -O1 -std=gnu11 -Wall -pthread -fno-pie -fno-stack-protector
CFLAGS += -Ilib -Ilib/$(arch) -I../../uapi -isystem $(framework)
CFLAGS += $(shell $(PKG_CONFIG) --cflags json-c)
LDFLAGS += -pthread -no-pie -Wl,--as-needed
LDLIBS += $(shell $(PKG_CONFIG) --libs json-c) -lm

# The kernel's layout has the runner on top and each collection in a folder.
ifdef INSTALL_PATH
install_root := $(abspath $(INSTALL_PATH))
override INSTALL_PATH := $(install_root)/vpmu
endif

OVERRIDE_TARGETS := 1
include $(framework)/lib.mk
include $(wildcard $(groups:=/build.mk))

define compile
	@mkdir -p $(@D)
	@echo '  CC      $<'
	@$(CC) $(CFLAGS) $(CPPFLAGS) -MMD -MP -c -o $@ $<
endef

$(OUTPUT)/%.o: %.c Makefile
	$(compile)

$(OUTPUT)/%.o: %.S Makefile
	$(compile)

define archive_rule
$(OUTPUT)/$(1).a: $(call helpers_of,$(1))
	@mkdir -p $$(@D) && rm -f $$@ && $$(AR) qcs $$@ $$^
endef
$(foreach dir,lib $(groups),$(eval $(call archive_rule,$(dir))))

define program_rule
$(OUTPUT)/$(call program_of,$(1)): $(call object_of,$(1)) \
		$(OUTPUT)/$(call group_of,$(1)).a $(OUTPUT)/lib.a
	@$$(CC) $$(LDFLAGS) -o $$@ $$^ $$(LDLIBS)
endef
$(foreach test,$(tests),$(eval $(call program_rule,$(test))))

# The framework's own rule needs rsync, which a KVM host may not have.
override define INSTALL_RULE
	@install -C -t $(INSTALL_PATH) $(TEST_GEN_PROGS) $(TEST_GEN_PROGS_EXTENDED) \
		$(TEST_GEN_FILES)
	@install -C -m 644 -t $(INSTALL_PATH) config settings
endef

install: install_runner

# Programs of an earlier installation go, so that the list is the whole truth.
install_runner: all
ifdef INSTALL_PATH
	@mkdir -p $(INSTALL_PATH)
	@rm -f $(filter-out $(TEST_GEN_PROGS:$(OUTPUT)/%=$(INSTALL_PATH)/%), \
		$(wildcard $(INSTALL_PATH)/*_test))
	@install -D -t $(install_root)/kselftest \
		$(addprefix $(framework)/kselftest/,runner.sh prefix.pl ktap_helpers.sh)
	@install $(framework)/run_kselftest.sh $(install_root)
	@printf 'vpmu:%s\n' $(notdir $(TEST_GEN_PROGS)) \
		>$(install_root)/kselftest-list.txt
endif

-include $(patsubst %.o,%.d,$(call object_of,$(sources)))

.PHONY: install_runner
