#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# "run" reports what happened on the machine, and repeats itself exactly.
#
# seconds: 40

# shellcheck source=../machine/tap.sh
. selftests/rig/machine/tap.sh

run() {
	selftests/rig/run --no-module "$@"
}

refuses() {
	message=$1
	shift
	check "refuses $*" ends_with 125 "$message" run "$@"
}

refuses 'one of: intel amd arm64 nopmu' --machine sparc -- true
refuses 'one of: 6.1 6.12 7.2 7.3' --kernel 5.4 -- true
refuses 'from 1 to 8' --cpus 0 -- true
refuses 'from 0 to 1000000' --skid 4x -- true
refuses 'needs --kernel 7.2 or 7.3' --mediated -- true
refuses 'need --machine intel or amd' --machine arm64 --skid 4 -- true
refuses 'need --machine intel or amd' --machine nopmu --errata -- true
refuses 'need --machine arm64' --nvhe -- true
refuses 'needs --machine arm64 or nopmu' --parallel -- true
refuses 'one of: kselftest guest perf' --with gdb -- true
refuses 'cannot read' --add no-such-file -- true
refuses 'bad option' --fast -- true
refuses 'no command' --cpus 1

own=$(mktemp -d) || exit
trap 'rm -rf "$own"' EXIT
refuses 'source tree or build directory' --kernel "$own" -- true
printf '%s\n' CONFIG_X86_64=y CONFIG_KVM=m CONFIG_SERIAL_8250=m >"$own/.config"
check 'a missing option is named with the line to add' \
	ends_with 125 '^CONFIG_KVM_AMD=y$' run --machine amd --kernel "$own" -- true
check 'so is a module that has to be built in' \
	ends_with 125 '^CONFIG_SERIAL_8250=y$' run --kernel "$own" -- true
check 'a kernel for another machine is refused' \
	ends_with 125 'not for --machine arm64' run --machine arm64 --kernel "$own" -- true
check 'a kernel that cannot boot is a skip to a bisection' \
	ends_with 125 'cannot boot' selftests/rig/test --kernel "$own" intel-own
printf 'CONFIG_%s=y\n' X86_64 KVM KVM_INTEL PERF_EVENTS BLK_DEV_INITRD PVH ACPI \
	BINFMT_ELF BINFMT_SCRIPT DEVTMPFS PROC_FS SYSFS PRINTK SERIAL_8250 \
	SERIAL_8250_CONSOLE X86_IOPL_IOPERM >"$own/.config"
mkdir -p "$own/include/config"
touch -d yesterday "$own/vmlinux" "$own/include/config"
touch "$own/pmu.c"
git -C "$own" init -q && git -C "$own" add pmu.c
check 'a kernel that is older than its source is refused' \
	ends_with 125 'pmu.c has changed since' run --kernel "$own" -- true

# CI does not run the debug jobs. Files are checked last, so a missing one shows
# that all other options have passed.
planned=$(selftests/rig/test --all --debug --list)
refusals=$(echo "$planned" | sed -n 's|.* selftests/rig/run \(.*\) -- .*|\1|p' |
	xargs -I {} sh -c 'selftests/rig/run {} --add no-such-file -- true' 2>&1 |
	sort -u)
check 'accepts the options of every job of "test"' \
	[ "$refusals" = "rig: --add: cannot read 'no-such-file'" ]

# All of this differs between two boots of a real machine.
unrepeatable='date; cat /proc/uptime /proc/interrupts /proc/self/maps
	cat /proc/sys/kernel/random/uuid; grep "now at" /proc/timer_list'

for machine in intel arm64; do
	set -- --machine $machine --add selftests/rig/guest/loop.c -- \
		"$unrepeatable; loop 9 && echo looped >&2; sleep 999 & exit 7"
	first=$(run "$@" 2>/dev/null)
	check "$machine: the command's status is the rig's" test $? = 7
	check "$machine: an added program runs" matches "$first" '^looped$'
	check "$machine: a second run is the same" \
		test "$first" = "$(run "$@" 2>/dev/null)"
	check "$machine: a kernel warning fails the run" \
		ends_with 123 'WARNING: on purpose' run --machine $machine -- \
		'echo "<4>WARNING: on purpose" >/dev/kmsg'
	check "$machine: a panic fails the run" \
		ends_with 125 'Kernel panic' run --machine $machine -- \
		'echo c >/proc/sysrq-trigger'
	check "$machine: a time-out fails the run" \
		ends_with 124 'timed out' run --machine $machine --timeout 1 -- \
		'while :; do :; done'
done
finish
