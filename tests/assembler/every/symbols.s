	.local	packed
	.comm	packed, 40
	.comm	usual, 8, 0
	.bss
first:	.skip	3

	.hidden	elsewhere
	.type	typed, %function
	.weak	unused
	.type	unused, %function
	.globl	strong
	.weakref spelling, strong
	.weak	soft
	.local	soft

	.data
	.globl	replaceable, renamed
soft:
renamed:
replaceable:
	own = replaceable
	.Lown = replaceable + 1
	.symver	renamed, renamed@@@ONE
	.long	own, .Lown, replaceable, spelling, renamed, .text
	.long	own - .
	.weak	number
	.long	number + 1
	number = 5
