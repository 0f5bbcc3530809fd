# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The full stress test and the full run of the ioctl fuzzer, then a leak check.
#
# cells: intel-6.12-debug arm64-6.12-parallel-debug
# options: --with kselftest --cpus 2
# seconds: 5000

export VPMU_DISRUPTIVE=1 VPMU_STRESS=100
# This spares each load a modprobe.
VPMU_MODULE_DIR=/lib/modules/$(uname -r)
export VPMU_MODULE_DIR
exec /kselftest/run_kselftest.sh --override-timeout 86400 \
	-t vpmu:stress_ioctl_test -t vpmu:stress_mix_test -t vpmu:stress_unload_test
