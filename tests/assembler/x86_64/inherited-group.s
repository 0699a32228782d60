# With the flag `?`, a section joins the group of the current one, if that has any.
	.pushsection .note.alone, "?", @note
	.long	1
	.popsection
	.section .text.shared, "axG", @progbits, shared, comdat
shared:	ret
	.pushsection .note.joined, "?", @note
	.long	2
	.popsection
