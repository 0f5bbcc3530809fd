# SPDX-License-Identifier: GPL-2.0
.PHONY: demo test test-all

# With RESUME=1, what has passed on these very sources is not run again.
rig-test := selftests/rig/test $(if $(RESUME),--resume)
# KERNEL=DIR boots that build directory or source tree instead of Linux 6.12.
rig-test += $(if $(KERNEL),--kernel $(KERNEL))

demo: ## watch a Linux guest's counters on an emulated Intel host
	@selftests/rig/prepare $@
	@selftests/rig/demo

test: ## run the unit tests, and Linux 6.12 on each emulated host
	@rm -f build/test/results.txt
	@selftests/rig/prepare $@
	@$(if $(KERNEL),scripts/install-deps debug)
	@$(rig-test)

test-all: ## run the tests on every emulated host and kernel
	@rm -f build/test/results.txt
	@selftests/rig/prepare $@
	@$(if $(KERNEL),scripts/install-deps debug)
	@$(rig-test) --all
