// What compilers use of Advanced SIMD for plain C.
	movi	v0.4s, 0
	movi	v1.8h, 0x12, lsl 8
	movi	v2.2s, 0x7f, msl 16
	movi	d3, 0xffffffff00ff0000
	mvni	v4.2s, 0
	dup	v5.2d, x0
	ins	v6.s[1], v7.s[3]
	umov	x1, v0.d[1]
	tbl	v2.16b, {v2.16b}, v3.16b
	ld1r	{ v0.4s }, [x0]
	ushr	d0, d0, 11
	cnt	v0.8b, v0.8b
	addv	b0, v0.8b
	uxtl2	v0.4s, v1.8h
	scvtf	d0, d0
	cmeq	v0.16b, v1.16b, #0
