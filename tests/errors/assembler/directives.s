	.unheard			// error: unknown directive '.unheard'
twice:
twice:					// error: 'twice' is already defined
	.byte	256			// error: the value 256 does not fit in 8 bits
	.long	1 / 0			// error: division by zero
	.ascii	unquoted		// error: expected a string
	.balign	3			// error: an alignment must be a power of two
	.section .odd, "aq"		// error: the section flag 'q' is not supported
	.popsection			// error: no .pushsection precedes
	.incbin	"absent.bin"		// error: cannot read 'absent.bin'
	.loc	7 1			// error: no .file has the number 7
	.cfi_offset 6, -16		// error: this needs a .cfi_startproc before it
	.error	"as asked"		// error: as asked
	.warning "also asked"		// warning: also asked
	.endm				// error: there is no block for this to end
	.macro	needs value:req
	push	\value
	.endm
	needs				// error: the macro needs a value for 'value'
	needs	%al			// error: the instruction has no form with these operands
	.rept	1
	pop	$1			// error: the instruction has no form with these operands
	.endr
	.bss
	.byte	1			// error: can hold only zeros
	.if	1			// error: this .if has no .endif
