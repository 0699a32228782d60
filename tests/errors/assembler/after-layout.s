	jmp	.Lnowhere		// error: '.Lnowhere' is not defined
	jmp	9f			// error: no such numbered label follows
	loop	1f			// error: the distance 200 does not fit in 8 bits
	.skip	200
1:	.byte	1b - 2f - 300		// error: does not fit in 8 bits
2:	.long	one * 2			// error: a linker cannot compute this
	.long	one - other		// error: a symbol that is subtracted must lie in this section
	.short	one@PLT			// error: no relocation fits this expression
