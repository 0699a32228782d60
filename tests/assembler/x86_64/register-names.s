# Symbols that stand for registers.
	.set	state, %rdi
	count = %rcx
	even = %xmm0
	odd = %xmm9
	.rept	2
	paddd	odd, even
	movdqa	even, 16(state, count, 4)
	movq	(state), count
	spare = even
	even = odd
	odd = spare
	.endr
	call	*count
