# oracle: llvm-mc
# AltiVec, system instructions and predicted branches, as people write them.
	.machine altivec
	lvx	2,0,3
	lvsl	%v3,%r4,%r5
	vperm	2, 2, 3, 4
	vmaddfp	%v0,%v1,%v2,%v3
	vspltisw 5,-16
	vsplth	5,6,1+2
	vcmpequb. 1,2,3
	vmr	4,5
	stvx	31,1,0
	mfvrsave 12
	dst	3,4,0
	mfmsr	3
	mtsprg	2,3
	mtdbatu	1,3
	tlbie	4
	rfi
	isel	3,0,5,4*cr7+eq
	mfocrf	3,0x80
	lbarx	3,0,4,1
	daddq	2,4,6
1:	bdnzl+	1b
	beql-	7,1b
	btlr+	6
	rlwinm	3,4,0,0xff00
	rlwimi.	3,4,8,0xf000000f
