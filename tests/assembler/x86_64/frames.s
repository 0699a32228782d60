# Every operation of the unwind table, and each style of frame.
	.cfi_startproc
	push	%rbp
	.cfi_adjust_cfa_offset 8
	.cfi_rel_offset %rbp, 0
	mov	%rsp, %rbp
	.cfi_def_cfa_register rbp
	.cfi_remember_state
	.skip	100, 0x90
	.cfi_offset 3, -24
	.cfi_offset %r12, 16
	.skip	300, 0x90
	.cfi_register %r13, %rax
	.cfi_undefined %r14
	.cfi_same_value %r15
	.cfi_escape 0x2e, 0x10
	jz	outside
	.cfi_restore %rbx
	.cfi_restore_state
	.cfi_def_cfa %rsp, 8
	ret
	.cfi_endproc

	.cfi_startproc
	.cfi_signal_frame
	syscall
	.cfi_endproc

	.cfi_startproc
	.cfi_personality 0x9b, routine
	.cfi_lsda 0x1b, .Ltable
	call	outside
	.cfi_def_cfa_offset 200
	.cfi_endproc
	.section .gcc_except_table, "a"
.Ltable: .byte	0xff
