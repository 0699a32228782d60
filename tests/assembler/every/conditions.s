	.data
	.ifc	two   words,two words
	.byte	2
	.endif
	.ifnc	p + q /* r */, p+q
	.byte	3
	.endif
	.ifeqs	"p,\161", "p,q"
	.byte	4
	.endif
	.comm	shared, 8
	.globl	promised
	.pushsection own
	.popsection
	.irp	name, shared, promised, own, .bss, .absent
	.ifdef	\name
	.ascii	"\name"
	.endif
	.endr
