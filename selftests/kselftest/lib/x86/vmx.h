/* SPDX-License-Identifier: GPL-2.0 */
/* The MSRs that a nested VM exit loads. An entry that fails is exit enough. */
#ifndef SELFTEST_VMX_H
#define SELFTEST_VMX_H

#include "vm.h"

bool vcpu_has_vmx(struct vcpu *vcpu);

/*
 * Has the guest set @msr through the VM-exit MSR-load list, without a WRMSR. A
 * program can do this once.
 */
void queue_vmx_load_msr(struct vcpu *vcpu, u32 msr, u64 value);

#endif
