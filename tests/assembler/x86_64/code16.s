# Real mode, as a boot sector has it.
	.code16
start:
	ljmp	$0, $1f
1:	xorw	%ax, %ax
	movw	%ax, %ds
	movw	%cs, %bx
	movw	$0x7c00, %sp
	movw	$message, %si
	lodsb
	int	$0x10
	inb	$0x92, %al
	outw	%ax, %dx
	lgdt	table
	lgdtl	table
	data32 lgdt (%bx)
	movl	%cr0, %eax
	orb	$1, %al
	movl	%eax, %cr0
	ljmpl	$8, $elsewhere
	data32 ljmp $8, $0x1234
	lcall	$0xf000, $0xfff0
	lcall	*(%bx)

# Every address of 16 bits
	movw	(%bx,%si), %cx
	movw	1(%bx,%di), %cx
	movw	-128(%bp,%si), %cx
	movw	0x1234(%bp,%di), %cx
	movw	(%si), %cx
	movw	(%di), %cx
	movw	(%bp), %cx
	movw	(%bx), %cx
	movw	0xfff0(%bx), %cx
	movw	0xfff0, %cx
	movw	0xfff0, %ax
	movb	%al, %es:message
	movw	message(%bx), %ax
	movw	%ss:(%bp), %ax
	movw	%ds:(%bp), %ax
	movw	%ds:(%si), %ax
	movw	%ss:(%si), %ax
	leaw	2(%bx,%si), %di

# Operands and addresses of 32 bits
	movl	$0x12345678, %eax
	movw	(%eax,%ecx,2), %dx
	movb	message(%ebx), %al
	addr32 movw 0x12345, %ax
	addr32 movw elsewhere, %cx
	movzbl	%al, %eax
	movzbw	%al, %ax
	cbtw
	cwtl
	rep movsw
	rep stosb
	stosl
	addr32 rep movsb
	movaps	(%bx), %xmm0

# The stack
	push	%ax
	push	%eax
	push	$1
	pushl	$1
	push	$message
	push	(%bx)
	push	%cs
	pop	%ds
	pushf
	pushfl
	pusha
	popal
	enter	$2, $0
	leave
	call	start
	call	elsewhere
	calll	elsewhere
	call	*%bx
	jmp	*(%bx)
	ret
	retl
	ret	$2
	lret
	iret

# Jumps
2:	jcxz	2b
	jecxz	2b
	loop	2b
	jc	2b
	jc	start
	jmp	start
	jmp	elsewhere
	jz	elsewhere
	{disp16} jmp 2b

	.intel_syntax noprefix
	mov	ax, [bx + si + 4]
	mov	ax, [si + bx]
	mov	byte ptr es:[di], 1
	mov	si, offset message
	jmp	0xffff:0
	jmp	dword ptr [bx]
	call	dword ptr [bx]
	call	word ptr [bx]
	.att_syntax

# gcc's code for 32 bits: the stack keeps that width.
	.code16gcc
	push	$1
	push	(%bx)
	push	%ax
	pushl	%ebp
	pushf
	pusha
	enter	$4, $0
	call	elsewhere
	call	*(%bx)
	jmp	elsewhere
	jmp	*(%bx)
	leave
	ret
	retf
	ret	$4
	retw
	lcall	$1, $2
	lret

	.data
message: .asciz	"boot"
table:	.quad	0
