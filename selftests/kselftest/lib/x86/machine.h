/* SPDX-License-Identifier: GPL-2.0 */
/* What the x86 VMM and its guest agree on. */
#ifndef SELFTEST_X86_MACHINE_H
#define SELFTEST_X86_MACHINE_H

#include "internal.h"

#define EXIT_PORT 0xe0

/* In the order that SYSCALL and SYSRET want. */
#define KERNEL_CS 0x08
#define KERNEL_DS 0x10
#define USER_DS 0x18
#define USER_CS 0x20

void guest_nmi_entry(void);
void guest_gp_entry(void);
void guest_syscall_entry(void);
void guest_nested_entry(void);
void guest_vmrun(u64 arg, guest_fn fn, u64 *vmcb, u64 *nested_rsp);
void guest_vmlaunch(void);
void guest_take_gp(u64 *rip);

void describe_pmu(struct vcpu *vcpu);

#endif
