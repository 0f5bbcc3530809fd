# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Fault injection, then a leak check. The kernel dumps its stack whenever a
# vmalloc() fails, so this has a boot of its own.
#
# cells: intel-6.12-debug arm64-6.12-debug
# options: --with kselftest --stack-dumps
# seconds: 1800

export VPMU_DISRUPTIVE=1
exec /kselftest/run_kselftest.sh --override-timeout 86400 \
	-t vpmu:stress_inject_test -t vpmu:stress_unload_test
