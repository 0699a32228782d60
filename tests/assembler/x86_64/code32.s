# Protected mode, as a kernel's entry has it.
	.code32
start:
	cli
	lgdt	table
	lidtl	table + 6
	lgdtw	(%eax)
	movl	%cr0, %eax
	orl	$0x80000001, %eax
	movl	%eax, %cr0
	ljmp	$8, $long_mode
	ljmpw	$8, $0x1234
	lcall	$selector, $elsewhere
	jmp	$8, $0x12345678
	call	$8, $0x12345678
	ljmp	*(%eax)
	lcall	*8(%esp)
	movw	%ax, %ds
	movl	%eax, %ss
	movl	%ds, %eax

# The stack has 32 bits
	push	%eax
	pushw	%ax
	push	$1
	push	$0x12345678
	push	$elsewhere
	push	(%eax)
	pop	4(%esp)
	push	%ds
	pop	%es
	push	%fs
	pushf
	popf
	pusha
	popal
	enter	$8, $0
	leave
	call	elsewhere
	call	start
	call	*%eax
	call	*(%eax,%ecx,4)
	jmp	*elsewhere(,%ecx,4)
	ret
	ret	$4
	lret
	iret

# What 64-bit mode has lost
	inc	%eax
	dec	%di
	aaa
	daa
	aam
	aad	$8
	into
	bound	%eax, (%ebx)
	arpl	%ax, (%ebx)
	lds	(%eax), %ebx
	les	(%eax), %bx

# Addresses
	movl	elsewhere, %eax
	movl	elsewhere, %ecx
	movb	%al, 0xb8000
	movl	0xfffffff0, %eax
	movl	0xfffffff0, %ecx
	movl	0xfffffff0(%ebx), %eax
	movl	elsewhere(%ebx,%esi,8), %edx
	movl	%gs:20, %eax
	leal	1f - start(%ebp), %esi
	addl	$elsewhere, %ebx
	movb	(%bx,%si), %al
	movl	-2(%bp), %eax
	addr16 movl 4, %eax
	rep movsl
	movsb	(%esi), %es:(%edi)
	xlat
	vaddps	(%eax), %ymm1, %ymm2
	vaddps	64(%eax), %zmm1, %zmm2{%k1}
	andn	%eax, %ebx, %ecx
	monitor	%eax, %ecx, %edx

# Jumps
1:	jecxz	1b
	jcxz	1b
	loop	1b
	data16 call 1b
	jz	1b
	jz	start
	jz	long_mode
	.p2align 4
	jmp	start

	.intel_syntax noprefix
	mov	eax, [ebx + 4*ecx + 8]
	mov	al, [bx + si]
	push	dword ptr [eax]
	push	offset elsewhere
	jmp	8:0x1234
	call	8:elsewhere
	jmp	fword ptr [eax]
	lgdt	[eax]
	pushad
	popfd
	iretd
	.att_syntax

	.code64
long_mode:
	push	%rax
	inc	%eax
	movl	table(%rip), %eax
	ret

	.data
table:	.quad	0, 0
