# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# QEMU saves, restores and migrates a Linux guest that counts or samples. What
# survives depends on QEMU and the kernel, so the guest's own result says which
# verdict is right.
#
# cells: intel-6.12 amd-6.12 arm64-6.12
# options: --with guest --memory 1536
# seconds: 200
# tier: all

# shellcheck disable=SC2317 # check and trial call the functions
# shellcheck source=../machine/tap.sh
. /rig/tap.sh
# shellcheck source=../machine/guest.sh
. /rig/guest.sh

ITERATIONS=5000000
# The work is done twice, at three instructions an iteration.
INSTRUCTIONS=$((6 * ITERATIONS))
PERIOD=500000

send() {
	guest_qmp "$1" migrate-set-parameters '{"max-bandwidth": 10000000000}' &&
		guest_qmp "$1" migrate "{\"uri\": \"$2\"}" || return
	until status=$(guest_qmp "$1" query-migrate |
		grep -oE '"status": "(completed|failed)"'); do
		sleep 0.05
	done
	matches "$status" completed
}

arrive() {
	while guest_qmp "$1" query-status | grep -q inmigrate; do
		sleep 0.05
	done
	guest_qmp "$1" cont
}

# save_and_restore FROM TO
save_and_restore() {
	guest_qmp "$1" stop && send "$1" 'exec:cat >/tmp/state' &&
		guest_launch "$2" -incoming 'exec:cat /tmp/state' && arrive "$2" &&
		rm /tmp/state
} >/dev/null

# migrate_live FROM TO
migrate_live() {
	guest_launch "$2" -incoming "unix:/tmp/$2.socket" &&
		send "$1" "unix:/tmp/$2.socket" && arrive "$2"
} >/dev/null

start_counting() {
	guest_count "$1" instructions:u
}

end_counting() {
	guest_end_count "$1" | sed -n 's/,.*instructions.*//p'
}

start_sampling() {
	guest_run "$1" "mkdir /tmp/sample && cd /tmp/sample && mkfifo started end ended
		{
			perf record -a -q -B -N --synth=no --no-bpf-event -o data \\
				-e instructions:u -c $PERIOD -- \\
				sh -c 'echo 0 >started; cat end' || echo 1 >started
			: >ended
		} >/dev/null 2>&1 &
		exit \$(cat started)"
}

# Prints the instructions that the samples stand for.
end_sampling() {
	echo $((PERIOD * $(guest_run "$1" 'cd /tmp/sample && : >end && cat ended &&
		perf report -i data --stats 2>/dev/null; cd; rm -r /tmp/sample' |
		awk '$1 == "SAMPLE" { n = $3 } END { print n + 0 }')))
}

# trial MEASUREMENT MOVE FROM TO
trial() {
	check "$1, $2: it starts" "start_$1" "$3"
	guest_run "$3" "loop $ITERATIONS"
	check "$1, $2: the VM moves" "$2" "$3" "$4" || finish
	guest_stop "$3"
	guest_run "$4" "loop $ITERATIONS"
	result=$("end_$1" "$4")
	diag "the guest measured $result of $INSTRUCTIONS instructions"
	check "$1, $2: it has a result" test "$result" -gt 0
	if between "$result" $((INSTRUCTIONS * 95 / 100)) $((INSTRUCTIONS * 120 / 100)); then
		check "$1, $2: a right result is no fault" \
			ends_with 0 '^No fault found' vpmu doctor "$4"
	else
		report=$(vpmu doctor "$4")
		diag "$report"
		check "$1, $2: a wrong result is one fault" matches "$report" '^1 fault'
		check "$1, $2: which is the VMM's" \
			matches "$report" '\[(state-missing|vmm-overwrote)\]'
		start_counting "$4" && end_counting "$4" >/dev/null
		check "$1, $2: metrics have it after the guest's next measurement" \
			matches "$(vpmu metrics)" '"(state-missing|vmm-overwrote)"'
	fi
}

check "the guest boots" guest_start a || finish
check "a VM that has not moved has no fault" \
	ends_with 0 '^No fault found' vpmu doctor a
trial counting save_and_restore a b
trial sampling save_and_restore b c
trial counting migrate_live c d
trial sampling migrate_live d e
check "an idle guest moves" migrate_live e f
guest_stop e
start_counting f && guest_run f "loop $ITERATIONS" && end_counting f >/dev/null
check "and loses nothing by it" ends_with 0 '^No fault found' vpmu doctor f
guest_stop f
finish
