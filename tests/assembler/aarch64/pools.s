	ldr	x0, =0x1020304050607080
	ldr	w1, =9
	ldr	x2, =0x1020304050607080
	ldr	x3, =outside + 8
	ldr	q4, =-2
	.ltorg
after:	ldr	w1, =9
	.subsection 1
	ldr	x5, =after
	.subsection 0
	.byte	1
	ret
	.short	2
	.inst	0
	uxtw	x1, w2
	adrp	x1, 0x7000
