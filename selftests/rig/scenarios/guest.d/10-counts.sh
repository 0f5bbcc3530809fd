# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The host sees the guest's counter move by the work that the guest does.

counting() {
	grep state=counting "$(guest_debugfs web1)/vcpu0/counters"
}

counter_value() {
	counting | sed 's/.* value=\([0-9]*\) .*/\1/'
}

check "the guest starts to count" guest_count web1 instructions:u
check "debugfs shows one counter" test "$(counting | wc -l)" = 1
case $CELL in
*-mediated) check "it has no backing event" lacks "$(counting)" 'event=(in)?active' ;;
*) check "it has a backing event" matches "$(counting)" ' event=(in)?active ' ;;
esac
first=$(counter_value)
guest_run web1 'loop 1000000'
second=$(counter_value)
guest_run web1 'loop 3000000'
third=$(counter_value)

# Starting the program costs the same both times, but for its stack's alignment.
check "two million more iterations are six million more instructions" \
	between $((third - second - (second - first))) 5995000 6005000
check "show has the value that debugfs has" \
	matches "$(vpmu show web1 --json)" "\"value\": ?$third\>"
check "list says that the guest counts" \
	matches "$(vpmu list)" 'web1.*counting'

# perf's count also covers the two shell commands around it.
total=$(guest_end_count web1 | sed -n 's/,,instructions:u.*//p')
check "the guest's own count agrees" \
	between "$total" $((third - first)) $((third - first + 1000000))
check "nothing counts afterwards" test -z "$(counting)"
