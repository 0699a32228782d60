// flags: --target=powerpc-linux-gnu
	li	3, 2f - 1f		// error: does not fit in 16 bits with a sign
	beq	2f			// error: the jump cannot reach its target
1:	.skip	40000
2:	b	name@ha			// error: no relocation fits this expression
