# Each way for an instruction to name a symbol.
	call	far
	call	far@PLT
	jz	far@plt
	jmp	0x1234
	call	*far@GOTPCREL(%rip)
	jmp	*table(,%rax,8)
	mov	far@GOTPCREL(%rip), %rax
	mov	far@GOTPCREL(%rip), %eax
	sub	far@GOTPCREL(%rip), %r9
	pushq	far@GOTPCREL(%rip)
	cmpq	$0, far@GOTPCREL(%rip)
	cmpl	$1000, far+4(%rip)
	movq	$far, table(%rip)
	vpshufd	$1, far(%rip), %ymm0
	vmovaps	far(%rax), %zmm0
	mov	$far, %eax
	mov	$far, %rax
	movb	$far, %al
	movw	$far, %ax
	add	$far, %rax
	movabs	$far + 1, %rax
	movabs	far, %al
	mov	far, %ebx
	lea	far(%eax), %ebx
	mov	$far@SIZE, %eax
	lea	_GLOBAL_OFFSET_TABLE_(%rip), %rbx
	movabs	$_GLOBAL_OFFSET_TABLE_ - ., %r11
	movabs	$far@GOT, %rax
	movabs	$far@GOTOFF, %rax
	movabs	$far@PLTOFF, %rax

	data16 lea slot@tlsgd(%rip), %rdi
	.value	0x6666
	rex64
	call	__tls_get_addr@PLT
	lea	slot@tlsld(%rip), %rdi
	mov	slot@dtpoff(%rax), %eax
	mov	slot@gottpoff(%rip), %rax
	mov	%fs:slot@tpoff, %eax
	lea	slot@tlsdesc(%rip), %rax
	call	*slot@tlscall(%rax)
	.data
table:	.quad	slot@dtpoff
