// Each directive allows what follows it. Lists and constants may be written in several ways.
	.arch	armv8-a+crypto
	aese	v0.16b, v1.16b
	ld1	{v0.4s-v3.4s}, [x0], #64
	ld2	{ v31.8h, v0.8h }, [sp], 0x20
	st3	{v1.b - v3.b}[15], [x1], x2
	tbl	v0.16b, {v1.16b,v2.16b}, v3.16b
	mrs	x0, CNTVCT_EL0
	msr	S3_0_C15_C2_0, x1
	.arch_extension lse
	ldaddal	w0, w1, [x2]
	.cpu	cortex-a76
	sdot	v0.4s, v1.16b, v2.4b[3]
	fadd	v0.8h, v1.8h, v2.8h
	.arch	armv8.2-a+sve
	ptrue	p0.b, vl16
	ld1w	z0.s, p0/z, [x0, x1, lsl 2]
	ld3b	{z30.b, z31.b, z0.b}, p7/z, [x0, #-24, mul vl]
	fadd	z1.s, p0/m, z1.s, #0.5
	incw	x3, all, mul #4
	.arch	armv9-a+nosve
	cfinv
	.arch	armv8.8-a
	setp	[x0]!, x1!, x2
