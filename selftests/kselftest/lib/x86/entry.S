/* SPDX-License-Identifier: GPL-2.0 */
/* The guest's entry points and workloads. */

.macro function name
	.globl \name
	.type \name, @function
	.p2align 4
\name:
.endm

.macro end name
	.size \name, . - \name
.endm

/*
 * Calls a C function with the address of the interrupted RIP. The CPU has
 * switched to an IST stack, so the red zone is safe.
 */
.macro call_handler handler, error_code_size
	.irp reg, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11, rbp
	push	%\reg
	.endr
	mov	%rsp, %rbp
	lea	10 * 8 + \error_code_size(%rsp), %rdi
	sub	$512, %rsp
	and	$-16, %rsp
	fxsave	(%rsp)
	call	\handler
	fxrstor	(%rsp)
	mov	%rbp, %rsp
	.irp reg, rbp, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax
	pop	%\reg
	.endr
	add	$\error_code_size, %rsp
	iretq
.endm

.macro workload name, insn:vararg
function \name
1:	\insn
	dec	%rdi
	jnz	1b
	ret
end \name
.endm

	.text

function guest_nmi_entry
	call_handler guest_take_pmi, 0
end guest_nmi_entry

function guest_gp_entry
	call_handler guest_take_gp, 8
end guest_gp_entry

/* Both rings use the one stack, which SYSRET and SYSCALL leave alone. */
function guest_call_user
	pushf
	mov	(%rsp), %r11
	mov	%rdi, %rax
	mov	%rsi, %rdi
	lea	1f(%rip), %rcx
	sysretq
1:	call	*%rax
	syscall
	.globl guest_syscall_entry
guest_syscall_entry:
	pop	%rax
	ret
end guest_call_user

/* The nested guest inherits every general register but RAX and RSP. */
function guest_vmrun
	lea	-8(%rsp), %rax
	mov	%rax, (%rcx)
	mov	%rdx, %rax
	vmrun
	stgi
	ret
end guest_vmrun

function guest_nested_entry
	call	*%rsi
	vmmcall
end guest_nested_entry

/* A VM exit loads RSP and RIP from the VMCS, and clears RFLAGS. */
function guest_vmlaunch
	pushf
	mov	$0x6c14, %eax /* HOST_RSP */
	vmwrite	%rsp, %rax
	mov	$0x6c16, %eax /* HOST_RIP */
	lea	1f(%rip), %rcx
	vmwrite	%rcx, %rax
	vmlaunch
1:	popf
	ret
end guest_vmlaunch

	workload guest_loop, nop
	workload guest_other_loop, nop
	workload guest_relax_loop, pause
	workload guest_load_loop, mov -8(%rsp), %rax
	workload guest_store_loop, mov %rax, -8(%rsp)

function guest_miss_loop
1:	clflush	-8(%rsp)
	mfence
	mov	-8(%rsp), %rax
	dec	%rdi
	jnz	1b
	ret
end guest_miss_loop

function guest_exit_loop
	push	%rbx
1:	xor	%eax, %eax
	cpuid
	dec	%rdi
	jnz	1b
	pop	%rbx
	ret
end guest_exit_loop

	.section .note.GNU-stack, "", @progbits
