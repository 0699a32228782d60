# Branches and immediates take the shortest form that holds their values.
1:	.skip	126, 0x90
	jmp	1b
	jmp	1b
	jz	2f
	.skip	127, 0x90
2:	jz	2f
	.skip	128, 0x90
2:
# The last jump's growth pushes each earlier one out of reach.
	jmp	3f
	.skip	123, 0x90
	jnz	4f
	nop; nop
3:	.skip	123, 0x90
	jc	outside
4:	loop	4b
	jrcxz	4b
	{disp32} jmp 4b
	xbegin	4b
	.irp	gap, 1, 2, 3, 7, 11, 15, 16, 31
	.p2align 5
	.skip	32 - \gap, 0xCC
	.endr
	.balign	16, 0x90
	.nops	7

	sub	$SMALL, %rsp
	sub	$LARGE, %rsp
	add	$LARGE, %eax
	cmpw	$SMALL, (%rax)
	imul	$SMALL, %eax, %ebx
	push	$5f - 4b
	push	$5f - 1b
	mov	$SMALL, %eax
	mov	SMALL(%rax), %eax
	SMALL = -128
	LARGE = 128
5:
