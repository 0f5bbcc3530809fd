# SPDX-License-Identifier: GPL-2.0
# Adds to a capture with a history other keys that release 1's captures lack.
.host.pmus[0] += {
	family: 6, model: 85,
	events: [{ name: "mem-loads", text: "event=0xcd,umask=0x1,ldlat=3" }],
	formats: [{ name: "ldlat", text: "config1:0-15" }]
} |
.vms[] += { manager: "proxmox", alias: "100", restored: true, pmu_off: false } |
.vms[].vcpus[] |= (.index = .id | .refusals = [] |
	.totals += {
		rdpmc_counters: "0x1", rdpmc_fault_ns: 1, rdpmc_fault_index: "0x9",
		undone_counters: "0x1", undone_ns: 1
	} |
	.reg_totals[] += { unset_ns: 1, unset_select: "0x1000c0" }) |
.vms[0].vcpus[0] += {
	holders: [{ kind: "process", pid: 145, comm: "perf", last_ns: 3000000000 }],
	refusals: [{
		reg: "0x611", family: "rapl", outcome: "faulted", reads: 3, writes: 1,
		first_ns: 2000000000, last_ns: 3000000000
	}]
}
