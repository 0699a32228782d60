# Macros, repetitions and conditions.
	.macro	round a, b, count=7, rest:vararg
	add	\a, \b
	rol	$\count, \b
	.ifnb	\rest
	round	\rest
	.endif
	.endm
	round	%eax, %ebx
	round	%r8d, %r9d, 12, %ecx, %edx, 1
	round	b=%esi, a=%edi
	round	%eax, %ebx,, 

	.macro	entry name:req, visibility
	.globl	\name
	.ifc	\visibility, hidden
	.hidden	\name
	.endif
	.type	\name, @function
\name\()_start:
\name:
.Lagain\@:
	dec	%ecx
	jnz	.Lagain\@
	.endm
	entry	first
	entry	second, hidden

	.macro	count_down n
	.byte	\n
	.if	\n == 0
	.exitm
	.endif
	count_down (\n - 1)
	.endm
	count_down 5
	.purgem	count_down

	.macro	pair first, second
	.byte	\first, \second
	.endm
	pair	',', ';'

	.macro	definer inner, value
	.macro	\inner
	push	$\value
	.endm
	.endm
	definer	push_nine, 9
	push_nine

	.irp	register, rbx, rbp, r12
	push	%\register
	.endr
	.irpc	n, 0189
	movdqa	%xmm\n, 16*\n(%rsp)
	.endr
	.set	offset, 0
	.rept	3
	.rept	2
	mov	offset(%rdi), %eax
	offset = offset + 60
	.endr
	.endr
	.rept	0
	this is never read
	.endr

	.if	offset < 10
	.err
	.elseif	offset == 360
	.ifdef	first
	.ifndef	missing
	hlt
	.endif
	.else
	.err
	.endif
	.else
	.err
	.endif
	.ifeqs	"a", "a"; clc; .endif
	.ifgt	-1; stc; .else; cmc; .endif
