# llvm-mc refuses these, so GNU as is the reference.
cat >input.s <<'END'
	bnd jmp	*%rax
	bnd ret
	rex.W call *%rax
	mov	$'a, %al
	lea	0xd76aa478(%rax,%rbx), %eax
	.macro	move from to
	mov	\from, \to
	.endm
	MOVE	$1 %eax
	.intel_syntax noprefix
	call	[QWORD PTR [rax]]
	mov	eax, dword ptr 8
	mov	[rax], word ptr 8
	mov	eax, dword ptr ds:8
	jmp	short $+2
	mov	rax, [rax][rbx*4]+8
	movabs	al, ds:0x123456789
	vaddps	zmm0, zmm1, DWORD BCST [rax]
	vaddps	zmm0, zmm1, zmm2{rn-sae}
END
$CC -c input.s -o ours.o
x86_64-linux-gnu-as input.s -o theirs.o
for name in ours theirs; do
    objcopy -O binary -j .text $name.o $name.bin
done
test -s ours.bin
cmp ours.bin theirs.bin
