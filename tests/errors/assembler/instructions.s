	movv	%eax, %ebx		// error: unknown instruction 'movv'; did you mean
	bswap	%al			// error: the instruction has no form with these operands
	inc	(%rax)			// error: the size of the memory operand is ambiguous
	addb	$300, %al		// error: the immediate is out of range
	andb	$~0x100, %al		// error: the immediate is out of range
	andq	$~0x80000000, %rax	// error: the immediate is out of range
	mov	%ah, %sil		// error: cannot be used with a REX prefix
	mov	%eax, %exx		// error: expected a register, not 'exx'
	mov	(%rax,%rsp), %eax	// error: rsp cannot be an index
	mov	(%rax,%rbx,3), %eax	// error: the scale must be 1, 2, 4 or 8
	mov	(%rax,%ebx), %eax	// error: these registers cannot form an address
	mov	0x80000000(%rax), %eax	// error: the displacement is out of range
	lock mov %eax, (%rax)		// error: the prefix is not legal
	paddd	%xmm16, %xmm0		// error: need an EVEX form
	vaddps	%zmm0, %zmm1, %zmm2{z}	// error: the mask is k0 or missing
	mov	(%rax, %eax		// error: expected ')'
	call	far@NOTHING		// error: unknown relocation suffix 'NOTHING'
	jmp	3b			// error: no such numbered label precedes
	mov	%ah, %r16b		// error: cannot be used with a REX prefix
	aesenc	(%r16), %xmm0		// error: r16
	{nf} adc %eax, %ebx		// error: the instruction has no form with these operands
	ccmpe	{dfv=pf} %eax, %ebx	// error: expected of, sf, zf or cf
	tdpbssd	%tmm1, %tmm1, %tmm2	// error: using one register twice
	monitor	%rbx, %rcx, %rdx	// error: the instruction has no form with these operands
	vmrun	%ax			// error: ax cannot hold an address in this mode
	extrq	$a, $b, %xmm0		// error: this immediate must be a number that is known here
	aaa				// error: mode
	.code32
	push	%rax			// error: mode
	mov	%r8d, %eax		// error: mode
	mov	here(%rip), %eax	// error: mode
	mov	0x100000000, %eax	// error: the displacement is out of range
	jmpl	here			// error: write '*' to jump through memory
	.code16
	jmpw	here			// error: write '*' to jump through memory
	mov	(%ax), %bx		// error: these registers cannot form an address
	mov	0x10000, %bx		// error: the displacement is out of range
	addr32 mov (%bx), %ax		// error: the prefix gives the address another size
	.code64
	shld	%rcx, %rax, %rbx	// error: the instruction has no form with these operands
	.intel_syntax noprefix
	mov	eax, [rax - rbx]	// error: a register can only be added
	mov	eax, qword ptr [rax]	// error: the instruction has no form with these operands
