#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The example alerts, on the scrapes of a host as it comes: a Linux guest counts
# more events than the host's NMI watchdog leaves room for.
#
# seconds: 25
# tier: all

# shellcheck disable=SC2317 # check calls the functions
# shellcheck source=../machine/tap.sh
. selftests/rig/machine/tap.sh

tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT

cat >"$tmp/scrape.sh" <<'EOF'
. /rig/guest.sh
scrape() {
	for _ in $(seq 8); do
		vpmu metrics | sed -n "s/^vpmu_finding.*\"fault\"/$1 &/p"
		sleep 0.02
	done
}
guest_start web1
guest_run web1 'perf stat -e cycles,branches loop 1000000 2>/dev/null'
scrape healthy
events=cycles,instructions,branches,branch-misses,cache-references,cache-misses
guest_run web1 "perf stat -e $events,L1-dcache-loads,L1-dcache-stores \
	loop 1000000000000 >/dev/null 2>&1 &"
sleep 0.5
scrape standing
vpmu doctor web1
guest_run web1 'killall loop; while pidof perf >/dev/null; do sleep 0.1; done'
sleep 1.5
scrape finished
EOF

# series PHASE: its scrapes as promtool's input, one a minute.
series() {
	awk -v phase="$1" '$1 == phase { values[$2] = values[$2] " " $3 }
		END { for (name in values)
			printf "{series: '\''%s'\'', values: '\''%s'\''},", name,
				substr(values[name], 2) }' "$tmp/out"
}

# fires PHASE ALERT VERB COMMAND: and the other alert on wrong counts does not.
fires() {
	local other=VpmuGuestCountsWrong

	[[ $2 != "$other" ]] || other=VpmuGuestCountsWereWrong
	cat >"$tmp/test.yml" <<-EOF
		rule_files: [$PWD/tools/prometheus/vpmu-alerts.yml]
		tests:
		- interval: 1m
		  input_series: [$(series "$1")]
		  alert_rule_test:
		  - {alertname: $other, eval_time: 7m}
		  - alertname: $2
		    eval_time: 7m
		    exp_alerts:
		    - exp_labels: {vm: web1, vm_id: $id, id: counter-stolen, severity: warning}
		      exp_annotations:
		        summary: 'web1 $3 wrong counts: counter-stolen'
		        description: Run "$4" on .
	EOF
	selftests/unit/promtool test rules "$tmp/test.yml" >&2
}

selftests/rig/run --with guest --add "$tmp/scrape.sh" -- 'sh scrape.sh' >"$tmp/out" 2>&1
check "the guest runs" test $? = 0
out=$(cat "$tmp/out")
diag "$out"
id=$(grep -om1 'vm_id="[0-9]*"' "$tmp/out" | cut -d= -f2)

check "events that fit are no fault" lacks "$out" '^healthy '
check "too many are one fault" matches "$out" '^1 fault in web1 .*: counts are '
check "which names the watchdog" matches "$out" 'held by +the NMI watchdog$'
check "an alert fires while it lasts" \
	fires standing VpmuGuestCountsWrong gets "vpmu doctor"
check "and another when it is over" \
	fires finished VpmuGuestCountsWereWrong got "vpmu doctor --all"
finish
