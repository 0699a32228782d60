# oracle: llvm-mc
# What people write and compilers do not.
	MOVL	$1, %EAX		/* a comment */
	mov	/* within */ 8 ( %rax , %rbx , 1 << 2 ) , %eax // another
	mov	(1 + 2) * 4(%rax), %eax; mov -(8)(%rax), %eax
	mov	(,%rax), %eax
	and	$0xfffffff0, %eax
	andb	$0xf0, %al
	mov	$0xffffffff, %rax
	movzb	(%rax), %eax
	movsx	%ax, %rax
	sal	%eax
	shld	%eax, %ebx
	imul	$3, %eax
	test	(%rax), %eax
	xchg	%eax, %eax
	bts	$1, (%rax)
	push	(%rax)
	setnae	%al
	rep; ret
	rep nop
	rep stos %eax, %es:(%rdi)
	repne scasb
	lock; incl (%rax)
	lock incw %fs:(%rax)
	notrack jmp *%rax
	cs nopw	0(%rax,%rax,1)
	{disp8} nopl 0(%rax,%rax,1)
	{evex} vaddps %xmm0, %xmm1, %xmm2
	in	(%dx), %al
	enter	$8, $0
	fsub	%st, %st(1)
	fdivrp
	fstsw	%ax
	cmpltps	%xmm0, %xmm1
	pclmulhqlqdq %xmm0, %xmm1
	vpcmpnequb %zmm0, %zmm1, %k1{%k2}
	vaddps	(%rax){1to16}, %zmm1, %zmm2{z}{%k1}
	vcvtsi2sd %rax, {rn-sae}, %xmm0, %xmm0
	vcvtpd2psy (%rax), %xmm0

# Complements, whose bits above the operation's size do not count.
	andb	$~0x80, %al
	andw	$~0x8000, (%rdi)
	andl	$~0x80000000, %ecx
	.long	far@PLT - ., far@GOTPCREL
