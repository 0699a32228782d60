# What follows an instruction lies where GNU as puts it.
	.globl	open, shut, second
	.hidden	shut
	.weak	soft
	second = open
	soft = open
open:	movl	%ds:4(%rcx), %eax
shut:	movl	%ss:(%rsp), %eax
	movl	%ds:(%rbp), %eax
	movl	%ss:(%r13), %eax
	movl	%ds:(,%rbp,2), %eax
	movl	%ds:open(%rip), %eax
	movq	%es, %rdx
	sldt	%r9
	jmp	open
	jne	second
	jmp	soft
	jmp	open@PLT
	jmp	shut@PLT
	addl	$later, %ecx
	pushq	$later
	later = 3
	leal	outside(%rax), %eax
	addl	$_GLOBAL_OFFSET_TABLE_, %ebx
	.nops	25
	.p2align 8
	jmp	open
	.nops	129
	.nops	130
	.lcomm	three, 3
	.lcomm	wide, 64

# A jump over an alignment stays short where the padding takes up what has grown before it.
	.section .text.absorbed, "ax"
	jmp	2f
	jne	1f
	.skip	123, 0x90
	.p2align 3
1:	.skip	8, 0x90
2:	ret
