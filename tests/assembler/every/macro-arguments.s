# Which blanks divide arguments depends on the architecture.
	.data
	.macro	show a=_ b=_ c=_ d=_
	.ascii	"\a|\b|\c|\d;"
	.endm
	show	7 -8
	show	7 - 8
	show	7 + 8
	show	7 *8
	show	p % q
	show	(p) q
	show	p (q r)
	show	p [q], {r}
	show	4(p, q)
	show	'p', 'q
	show	"p q" r, /* s */ t
	show	c = 3, a=1
	show	,,third

	.macro	tail head rest:vararg
	.ascii	"\rest;"
	.endm
	tail	0, p ,  q   r + /* gone */ s

	.macro	join stem
	.ascii	"&stem&s \stem\(.x) \stem.y;"
	.endm
	join	word

	.irp	each, 5 -6 + 7, (p q)
	.ascii	"\each;"
	.endr
	.irpc	each, p q,r
	.ascii	"\each;"
	.endr
	.irpc	each, ""
	.ascii	"never"
	.endr

	.macro	once
	.rept	3
	.byte	1
	.exitm
	.endr
	.byte	2
	.endm
	once
