// Each way for an instruction to name a symbol, and the directives of the architecture.
	.arch	armv8-a+lse
	.type	start, %function
start:	bl	far
	b	far
	b.eq	far
	cbz	x0, far
	tbnz	w0, #3, far
	adr	x0, far
	ldr	x0, far
	adrp	x0, far + 8
	add	x0, x0, :lo12:far + 8
	ldrb	w0, [x0, #:lo12:far]
	strh	w0, [x0, #:lo12:far]
	ldr	s0, [x0, :lo12:far]
	ldr	x0, [x0, :lo12:far]
	ldr	q0, [x0, :lo12:far]
	adrp	x0, :got:far
	ldr	x0, [x0, :got_lo12:far]
	ldr	x0, [x0, #:gotpage_lo15:far]
	movz	x0, #:abs_g3:far
	movk	x0, #:abs_g2_nc:far
	movk	x0, #:abs_g1_nc:0x123456789
	movk	x0, #:abs_g0_nc:far
	add	x0, x0, #:tprel_hi12:slot, lsl #12
	add	x0, x0, #:tprel_lo12_nc:slot
	adrp	x0, :gottprel:slot
	ldr	x0, [x0, #:gottprel_lo12:slot]
	adrp	x0, :tlsdesc:slot
	ldr	x1, [x0, #:tlsdesc_lo12:slot]
	add	x0, x0, :tlsdesc_lo12:slot
	.tlsdesccall slot
	blr	x1

1:	cbnz	w0, 1b; bne 2f
	tbz	x0, #40, start
	adr	x1, 2f + 1
	ldr	w2, 2f
	add	x0, x1, #(2f - 1b)
	add	x0, x1, xzr /* no symbol */
count	.req	x5
	sub	count, count, #1 << 4
	.unreq	count
	.inst	0xd503233f
	.align	6
2:	.word	far - ., (2b - 1b) / 4
	.xword	start
	.hword	7, 8
	ldr	x3, =far + 4
	ldr	w4, =0x12345678
