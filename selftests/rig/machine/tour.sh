# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# What "make demo" shows. It stops if a step does not end as the text says.

# shellcheck source=guest.sh
. /rig/guest.sh

# heading TITLE [LINE]...
heading() {
	printf '\n=== %s\n' "$1"
	shift
	[ $# = 0 ] || printf '    %s\n' "$@"
}

# step host|guest STATUS COMMAND
step() {
	printf '\n%s# %s\n' "$1" "$3"
	case $1 in
	host) sh -c "$3" ;;
	guest) guest_run web1 "$3" ;;
	esac
	status=$?
	[ $status = "$2" ] && return
	echo "demo: that command ended with status $status, not $2"
	exit 1
}

heading "An emulated Intel host with Linux $(uname -r) starts a guest, web1"
guest_start web1 || exit
pid=$(guest_pid web1)
vcpu=$(guest_debugfs web1)/vcpu0
step host 0 'vpmu list'

heading "The guest counts a program" \
	"Its loop has 3,145,731 instructions and 1,048,577 branches; the rest" \
	"is its start-up."
step guest 0 'perf stat -e instructions:u,branches:u loop 2>&1 | grep :u'

heading "While it counts, the host sees its register writes and its counters" \
	"Linux starts a counter halfway to its overflow, at 140,737,488,355,329."
guest_count web1 instructions:u,branches:u || exit
step host 0 'vpmu trace web1 | tail -n 6'
step host 0 'vpmu show web1'

heading "debugfs has the same, and the values move with the guest's work"
step host 0 "grep state=counting $vcpu/counters"
step guest 0 loop
step host 0 "grep state=counting $vcpu/counters"
guest_end_count web1 >/dev/null

heading "At boot the guest probed OFFCORE_RSP, and KVM refused"
step host 0 "grep OFFCORE_RSP $vcpu/extra_regs"

heading "So LLC-loads fails in the guest, and vpmu doctor says why"
step guest 0 'perf stat -e LLC-loads:u loop 2>&1 | grep "not supported"'
step host 1 'vpmu doctor web1 -e LLC-loads'

heading "With vpmu_offcore and a reboot, the same guest counts LLC-loads"
step host 0 "modprobe vpmu_offcore vms=$pid"
guest_reboot web1 || exit
step guest 0 'perf stat -e LLC-loads:u loop 2>&1 | grep "[0-9]  *LLC-loads"'
step host 0 "grep OFFCORE_RSP $vcpu/extra_regs"
step host 0 'vpmu doctor web1 -e LLC-loads'

heading "The guest asks for every counter, but the host's NMI watchdog holds one" \
	"The loop now has 10,000,000 branches. The guest's perf scales for its own" \
	"multiplexing, and reports nothing amiss. vpmu has measured the loss."
events=cycles,instructions,branches,branch-misses,cache-references,cache-misses
events=$events,L1-dcache-loads,L1-dcache-stores
step guest 0 "perf stat -e $events loop 10000000 2>&1 | grep '[0-9]  *branches'"
step host 0 'vpmu history web1'
step host 1 'vpmu doctor web1'
guest_stop web1

heading "Try your own: selftests/rig/run --help"
