#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What scripts rely on: options and the keys of --json. files_test.sh pins a
# capture's keys, json_test.c those of the commands that need a PMU, and
# ids_test.c the ids.

# shellcheck source=selftests/unit/tap.sh
. ./tap.sh
needs jq

# pinned FIXTURE COMMAND: it prints the fixture's lines, in any order.
pinned() {
	diff <(grep -v '^#' "fixtures/$1" | LC_ALL=C sort) <("$2" | LC_ALL=C sort -u)
}

# Prints lines like "show -c --vcpu LIST".
options() {
	local command

	for command in $("$VPMU" --help | sed -n 's/^  \([a-z]\+\)  .*/\1/p'); do
		"$VPMU" "$command" --help | sed -nE \
			"s/^  ((-.),|   ) (--[a-z-]+( [A-Z]+)?) .*/$command \2 \3/p" |
			tr -s ' '
	done
}

# keys COMMAND ARGUMENT...: prints lines like "show .vms[].name string".
keys() {
	"$VPMU" "$@" --json 2>/dev/null | jq -r --arg command "$1" '
		paths(type | . != "object" and . != "array" and . != "null") as $path |
		"\($command) \($path | map(if type == "number" then "[]"
		 else ".\(.)" end) | add) \(getpath($path) | type)"'
}

json_keys() {
	local command

	for command in list show trace doctor; do
		keys $command --all --from "$tmp/intel"
	done
	keys history --from "$tmp/history"
	keys history --per-vcpu --from "$tmp/history"
	for command in list show trace doctor; do
		keys $command --from "$tmp/managed"
	done
	keys show --from "$tmp/amd"
	keys show --from fixtures/format-1-arm64.json
	keys capture -o "$tmp/out" --from "$fixture"
	keys doctor -e LLC-loads --from "$fixture"
	keys doctor --from "$tmp/lossy"
	keys decode --cpu skx LLC-loads FIXED_CTR_CTRL=4
	keys decode --list-cpus
}

# These give a value to what the fixture has as null or empty.
edited intel '.vms[0].vcpus[0].log |= .[3:] | .host.enable_mediated_pmu = 0 |
	.status.missing_hooks = ["reset"] | .vms[0].vcpus[0] |=
	(.pmu.cpu_vendor = "amd" | .counters[0].select = "0x4300c2")'
edited lossy '.vms[].vcpus[] += {has_history: true, holders: [],
	events: [{config: "0xc0", config1: "0x0", flags: [], counters: "0x1",
		  first_ns: 1, last_ns: 2, enabled_ns: 1, running_ns: 0,
		  counted: 0, overflows: 0, interrupts: 0}],
	losses: [{event: 0, cause: "stolen", amount: 1, unit: "ns", flags: [],
		  episodes: 1, first_ns: 1, last_ns: 2}]}'
with_history history
edited managed '.vms[] += {manager: "proxmox", alias: "100"} | .vms[].vcpus[] |=
	(.index = .id | .totals += {rdpmc_counters: "0x1", rdpmc_fault_ns: 1,
				    rdpmc_fault_index: "0x9", undone_counters: "0x1",
				    undone_ns: 1} |
	 .reg_totals[] += {unset_ns: 1, unset_select: "0x1000c0"} |
	 .refusals = [{reg: "0x611", family: "rapl", outcome: "faulted", reads: 1,
		       writes: 0, first_ns: 1, last_ns: 1}])'
edited amd '.status.vendor = "amd"'

check "the options" pinned options.txt options
check "the keys of --json, and their types" pinned json-keys.txt json_keys
check "the command and the modules have one version" prints 0 \
	"vpmu $(sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' ../../dkms.conf)" --version
finish
