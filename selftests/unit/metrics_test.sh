#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# vpmu metrics and the example alerts, as Prometheus's own checker sees them.

# shellcheck source=selftests/unit/tap.sh
. ./tap.sh
needs jq

alerts=../../tools/prometheus/vpmu-alerts.yml

# valid CAPTURE ARGUMENT...: promtool does not look for repeated series.
valid() {
	rm -f "$tmp/prom"
	"$VPMU" metrics -o "$tmp/prom" --from "$@"
	./promtool check metrics <"$tmp/prom" &&
		! grep -v '^#' "$tmp/prom" | sed 's/ [0-9.]*$//' | sort | uniq -d | grep .
}

has() {
	grep -Fx -- "$1" "$tmp/prom"
}

names_in() {
	grep -oE '\bvpmu_[a-z_]+' "$1" | sort -u
}

with_history history
check "promtool takes the output" valid "$tmp/history"
check "node_exporter may read it" test "$(stat -c %a "$tmp/prom")" = 644
(umask 027 && "$VPMU" metrics --from "$fixture" -o "$tmp/private")
check "unless the umask forbids that" test "$(stat -c %a "$tmp/private")" = 640
check "the manual lists every metric, and no other" \
	diff <(names_in "$tmp/prom") <(names_in ../../Documentation/man/vpmu-metrics.rst)
check "the alerts use only those" \
	test -z "$(comm -13 <(names_in "$tmp/prom") <(names_in $alerts))"
check "the alerts fire when they should" ./promtool test rules fixtures/alerts.yml

check "an event's count, over its vCPUs" \
	has 'vpmu_event_counted_total{vm="web1",vm_id="1",event="instructions"} 4000000'
check "its loss" has \
	'vpmu_event_lost_seconds_total{vm="web1",vm_id="1",event="instructions",cause="stolen"} 0.500000000'
check "an event on one vCPU" valid "$tmp/history" --per-vcpu
check "has that one's count" has \
	'vpmu_event_counted_total{vm="web1",vm_id="1",vcpu="1",event="instructions"} 1000000'
with_history hidden '.vms[0].vcpus[].events[].flags += ["hidden"]'
check "a mediated vPMU" valid "$tmp/hidden"
check "has no count of 0" test -z "$(grep vpmu_event_counted "$tmp/prom")"

with_history ended '.vms[0].flags += ["dead"]'
check "a VM that has died" valid "$tmp/ended"
check "keeps its faults" \
	has 'vpmu_finding{vm="web1",vm_id="1",id="counter-stolen",severity="fault"} 0'
check "and nothing else" \
	test -z "$(grep 'vm="web1"' "$tmp/prom" | grep -v '^vpmu_finding.*"fault"')"
check "and is not running" has "vpmu_vms 1"
check "if it is named, it has its totals too" \
	prints 0 'vpmu_event_counted_total{' metrics web1 --from "$tmp/ended"

check "a capture of release 1" valid "$fixture"
check "a fault" \
	has 'vpmu_finding{vm="web1",vm_id="1",id="extra-reg-dropped",severity="fault"} 1'
check "a sum over vCPUs" has "vpmu_register_writes_total{vm=\"web1\",vm_id=\"1\",outcome=\"accepted\"} $(
	jq '[.vms[0].vcpus[].reg_totals[].writes.accepted] | add' "$fixture")"
check "--per-vcpu" valid "$fixture" --per-vcpu
check "one vCPU's total" has "vpmu_interrupts_total{vm=\"web1\",vm_id=\"1\",vcpu=\"1\"} $(
	jq '.vms[0].vcpus[1].totals.interrupts' "$fixture")"

edited hostile '.vms[].name = "a\"} 1\nvpmu_up{x=\"\\" | .vms[].uuid = "\\n\""'
sed -i 's/vpmu_up/\xff&/' "$tmp/hostile"
check "hostile names, all alike" valid "$tmp/hostile"
check "they stay inside their label" \
	has 'vpmu_vcpus{vm="a\"} 1??vpmu_up{x=\"\\",vm_id="2",activity="absent"} 1'

edited blind '.status.hooks -= ["reset"] | .status.missing_hooks = ["reset"]'
check "a missing hook" valid "$tmp/blind"
check "is 0" has 'vpmu_hook_attached{hook="reset"} 0'

edited down '.module = "absent" | .status = null | .vms[] |= (.id = 0 | .vcpus = [])'
check "without the module, it fails" prints 2 "without the vpmu module" \
	metrics --from "$tmp/down"
check "and still writes the file" valid "$tmp/down"
check "which says so" has "vpmu_up 0"
finish
