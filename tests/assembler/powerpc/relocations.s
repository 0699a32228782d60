# oracle: llvm-mc
# Each way for an instruction to name a symbol, and the spellings that gcc uses.
	.machine ppc
	.section ".got2", "aw"
.LCTOC1 = . + 32768
.LC0:	.long	far
	.section ".text"
	.align	2
start:	bl	far
	bl	far+32768@plt
	bl	far@local
	beq	7, far
	bcl	20, 31, 1f
1:	mflr	30
	addis	30, 30, .LCTOC1-1b@ha
	addi	30, 30, .LCTOC1-1b@l
	lwz	3, .LC0-.LCTOC1(30)
	lis	%r3, far+4@ha
	la	%r3, far+4@l(%r3)
	oris	3, 3, far@h
	lwz	3, far@got(30)
	lis	3, 0x1234abcd@ha
	addi	3, 3, 0x1234abcd@l
	ori	3, 3, 0x1234abcd@l
	li	3, 2f - start
	addis	9, 2, slot@tprel@ha
	addi	9, 9, slot@tprel@l
	lwz	9, slot@got@tprel(30)
	add	9, 9, slot@tls
	addi	3, 30, slot@got@tlsgd
	bl	__tls_get_addr(slot@tlsgd)@plt
	addi	3, 30, slot@got@tlsld
	bl	__tls_get_addr(slot@tlsld)@plt
	addis	3, 3, slot@dtprel@ha

	bne+	0, 1b
	blt-	cr7, 2f
	bdnz	1b
	b	.-4
	bne	0, $+8
	cror	4*cr7+eq, 4*cr7+gt, 30
	rlwinm	3, 4, 0, 0xff
	rlwinm.	3, 4, 5, 0xff0000ff
	rlwimi	3, 4, 8, 0xffff00
	.align	5
2:	.long	start - ., far - .
	.short	far, 1
