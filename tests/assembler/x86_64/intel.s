# oracle: llvm-mc
.intel_syntax noprefix
	mov	eax, dword ptr [rip + table]
	mov	eax, DWORD PTR table[rip+4]
	mov	eax, table
	mov	eax, offset table
	mov	rax, qword ptr fs:[40]
	mov	rax, QWORD PTR far@GOTPCREL[rip]
	lea	rax, [2*rax + rbx]
	lea	rax, [rax + rsp]
	lea	rax, -8[rbp][rcx*4]
	lea	rax, [rax + (1 + 2)*4 - 0x20]
	lea	eax, [rax + rbx + 0xd76aa478]
	mov	eax, 1 shl 4 or 3
	movsxd	rax, dword ptr [rax]
	movabs	al, byte ptr [0x123456789]
	push	offset table
	rep movsb byte ptr es:[rdi], byte ptr [rsi]
	fsubp	st(1), st
	fld	tbyte ptr [rax]
	vaddps	zmm0 {k1} {z}, zmm1, dword ptr [rax]{1to16}
	vaddps	zmm0, zmm1, zmm2, {rz-sae}
	vpscatterdd [rax + zmm1*4] {k1}, zmm0
again:	call	qword ptr [rax]
	jmp	rax
	jnz	again
	call	far@PLT
.att_syntax
table:	.quad	again
	mov	%eax, %ebx
