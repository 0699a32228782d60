# Where things go, and what they are called.
	.file	"named.c"
	.text
	.globl	exported, wanted_from_an_archive
	.protected exported
	.type	exported, @function
exported:
	call	plain
	call	exported
	call	overridable
	jmp	elsewhere
	.size	exported, . - exported
	.pushsection .fixups, "a"
	.long	1f - .
	.pushsection .text.cold, "ax", @progbits
elsewhere:
	ud2
	.popsection
	.balign	8
	.popsection
1:	nop
	.subsection 2
	.byte	3
	.subsection 1
plain:	ret
	.text
	.weak	overridable, optional
overridable:
	mov	optional@GOTPCREL(%rip), %rax
	.section .data.rel.ro, "aw"
	.quad	"name with spaces", nickname, old
	.previous
	int3

	.set	alias, exported + 1
	.globl	alias, number
	number = 42
	.weakref nickname, real_name
	.symver	old, old@VERSION_1
	.symver	exported, exported@@VERSION_2
	.type	chooser, @gnu_indirect_function
chooser:
	call	chooser

	.comm	shared, 24, 8
	.local	private
	.comm	private, 100, 32
	.bss
	.zero	5
	.section .tbss, "awT", @nobits
slot:	.zero	8
	.section .text.once, "axG", @progbits, once, comdat
	.weak	once
once:	mov	%fs:slot@tpoff, %eax
	.section .init_array, "aw"
	.quad	once
	.section .note.own, "a", @note
	.long	0, 0, 1
