/* SPDX-License-Identifier: GPL-2.0 */
/* The actors of the stress test. Each is a process, and dies if it sees a fault. */
#ifndef SELFTEST_STRESS_H
#define SELFTEST_STRESS_H

#include "device.h"
#include "random.h"

#define FULL_LIFETIMES 2000

/* What all actors share. Use COUNT() and READ_ONCE(). */
struct shared {
	u64 lifetimes, vms_killed, writes, pmis;
	u64 audits, records_read, records_lost;
	u64 snapshots, files_read, readers_stalled, readers_killed;
	u64 histories, pools, losses, holders, refusals, cmdlines;

	u64 kprobe_switches; /* odd while kprobes may be off */
	u64 launches;
	u64 allowed_launches; /* keeps slow disruptions from making a run long */
	u64 life_ns; /* how long VMs have lived lately */
	unsigned int vms_alive;
	bool hold_vms; /* start no VM: a module that VMs pin is to go */
	bool hold_readers; /* open no file: vpmu is to go */
	unsigned int vms_starting; /* these need /dev/kvm */
	bool finished;
};

extern struct shared *shared;

#define COUNT(field, n) __atomic_add_fetch(&shared->field, n, __ATOMIC_SEQ_CST)

/* Runs @actor in a child, which does not outlive this process. */
pid_t spawn(void (*actor)(u64 seed), u64 seed);
/* Waits for an actor that ends by itself, or that was sent SIGKILL. */
void reap(pid_t pid);
/* Sleeps for a small part of a VM's life: on a slow host, polling is costly. */
void nap(void);
/* Lets VMs start until @count are under way. No VM starts without that. */
void allow_vms(u64 count);
/* Waits for @count more VMs to end, unless one of the caller's actors fails. */
void let_vms_pass(u64 count);
/* The same, until some VM exists. */
void let_a_vm_start(void);

/* Both go on until shared->finished. */
void launch_vms(u64 seed);
void torment_readers(u64 seed);

/* Changes the host under the others, as often as its quotas say. */
void disrupt_host(u64 seed);

/*
 * A client of /dev/vpmu for hosts where the module and its VMs come and go. The
 * first two return -1 without the module, and false if the VM has gone.
 */
int device_open(void);
bool device_ask(int fd, unsigned long command, struct vpmu_request *request);

/* Checks a vCPU's history and refusals, and its VM's vCPUs and command line. */
void check_records(int fd, u64 vm_id, u32 vcpu_id, bool ours);

/* Follows one vCPU's log and checks each record. */
struct follower {
	u64 vm_id;
	u32 vcpu_id;
	u64 cursor, read, lost;
	u32 last_mark;
};

/* Returns false if there was nothing new. */
bool follow_log(int fd, struct follower *follower, unsigned int room);

/*
 * Among its random writes, a guest writes MARK and a rising number to
 * marked_reg(). A record that was copied while being overwritten breaks that
 * order.
 */
#define MARK (0x5eedfeedULL << 32)
#define MAX_STRESS_VCPUS 3

struct hammer {
	u64 random;
	u32 marks;
	u64 marked_reg_writes;
	u64 storm_pmis; /* still to come */
};

extern struct hammer hammers[MAX_STRESS_VCPUS];

/* Workloads for the guest. */
void guest_hammer(u64 writes);
void queue_storm(struct vcpu *vcpu, u64 pmis);
void queue_many_events(struct vcpu *vcpu);

/* Each architecture has these, and they work in a guest. */
u32 marked_reg(const struct vcpu *vcpu);
u32 random_reg(const struct vcpu *vcpu, u64 *random);
u64 random_select(u64 *random);
/* Reads registers that measure something, but are not the PMU's. */
void guest_read_outside_pmu(u64 *random);

#endif
