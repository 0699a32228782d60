# oracle: llvm-mc
# The notation that the newer extensions bring.
	addq	%r16, %r31
	movb	%r20b, 8(%r24,%r29,4)
	movw	%r17w, %ax
	movl	(%r16d), %r18d
	movaps	(%r30), %xmm1
	vaddps	(%r16,%r17), %ymm1, %ymm2
	vpinsrq	$1, %r25, %xmm1, %xmm2
	andnq	%r16, %rbx, %rcx
	kmovq	%r19, %k1
	{rex2} addl %eax, %ebx
	{evex} addl %eax, %ebx
	addl	%eax, %ebx, %ecx
	subq	$1, 8(%rdi), %r22
	shlq	%cl, %rax, %rbx
	cmovel	%eax, %ebx, %ecx
	cfcmovel %eax, (%rbx)
	{nf} addl %eax, %ebx
	{nf} negq %r16, %r17
	{nf} imull $3, %eax, %ebx
	ccmpeq	{dfv=of,sf,zf,cf} %rax, %rbx
	ccmpbl	{dfv=} $1, (%rax)
	ctestneb {dfv=zf} %al, %bl
	ccmptw	{dfv=cf, of} %ax, %bx
	setzue	%al
	push2	%rax, %rbx
	pop2p	%r16, %r17
	pushp	%rax
	jmpabs	$0x123456789abcdef0
	movl	$elsewhere, %r16d
	leaq	elsewhere(%rip), %r16
	addl	$elsewhere, elsewhere(%rip), %r16d

	tileloadd (%rax,%rbx,4), %tmm1
	tilestored %tmm7, 8(%rdi)
	tdpbssd	%tmm3, %tmm2, %tmm1
	vaddph	(%rax){1to32}, %zmm1, %zmm2{%k1}{z}
	vcvtph2pd (%rax){1to2}, %xmm1
	vcvtqq2ph (%rax){1to8}, %xmm1
	vcmpltph {sae}, %zmm1, %zmm2, %k1
	{vex} vpmadd52luq %xmm1, %xmm2, %xmm3
	vpmadd52luq %xmm1, %xmm2, %xmm3
	vpermil2ps $3, %xmm1, (%rax), %xmm2, %xmm3
	vpermil2pd $1, (%rax), %ymm1, %ymm2, %ymm3
	vpcomltub %xmm1, %xmm2, %xmm3
	vp2intersectd %zmm1, %zmm2, %k2
	v4fmaddps (%rax), %zmm4, %zmm1
	extrq	$4, $8, %xmm1
	insertq	$4, $8, %xmm1, %xmm2
	pfadd	8(%rax), %mm1
	pmulhrw	%mm1, %mm2
	vpcmov	%xmm1, elsewhere(%rip), %xmm2, %xmm3
	lwpins	$elsewhere, %eax, %rbx
	cmpnzxadd %eax, %ebx, (%rcx)
	movdir64b (%eax), %ebx
	umonitor %eax
	uwrmsr	%rax, $0x1b00

	.intel_syntax noprefix
	add	r16, [r17 + 8*r18]
	{nf} sub r16d, eax, dword ptr [rbx]
	ccmpe	{dfv=of,cf} rax, 5
	tileloadd tmm1, [rax + 4*rbx]
	vaddph	zmm2{k1}, zmm1, word ptr [rax]{1to32}
	vpermil2ps xmm3, xmm2, [rax], xmm1, 3
	extrq	xmm1, 8, 4
