# Registers that an instruction implies may be written out, in the same order in both syntaxes.
	monitor	%rax, %rcx, %rdx
	monitor	%rax, %ecx, %edx
	monitor	%eax, %ecx, %edx
	monitorx %rax, %ecx, %edx
	mwait	%eax, %ecx
	mwait	%rax, %rcx
	mwaitx	%eax, %ecx, %ebx
	clzero	%rax
	clzero	%eax
	vmrun	%rax
	vmload	%rax
	vmsave	%eax
	invlpga	%rax, %ecx
	invlpgb	%rax, %ecx, %edx
	skinit	%eax
	psmash	%rax
	pvalidate %rax, %ecx, %edx
	rmpupdate %rax, %rcx
	rmpadjust %rax, %rcx, %rdx
	rmpquery %rax, %rcx, %rdx
	tpause	%ecx, %edx, %eax
	umwait	%r9d, %edx, %eax

# PadLock's `rep` is part of the opcode, and its names may have a hyphen.
	xstore
	rep xstore
	xstore-rng
	rep xstore-rng
	xcrypt-ecb
	rep xcrypt-cbc
	rep xcryptctr
	rep xsha1
	rep montmul

# The opcode of 3DNow! follows the address.
	pfadd	elsewhere(%rip), %mm1

# `.s` chooses the other encoding.
	mov.s	%eax, %ebx
	movaps.s %xmm1, %xmm2
	vmovups.s %ymm1, %ymm2
	xsave	-64(%rdx)

	.intel_syntax noprefix
	monitor	rax, ecx, edx
	mwait	eax, ecx
	invlpga	rax, ecx
	vmrun	rax
	tpause	ecx, edx, eax
