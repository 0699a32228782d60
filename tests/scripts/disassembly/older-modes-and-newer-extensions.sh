# targets: x86_64
cat >boot.s <<'END'
.code16
real:
    movw 2(%bx,%si), %ax
    jz real
    call elsewhere
    ljmpl $8, $0x1234
.code32
protected:
    incl %eax
    pushal
    movl elsewhere, %eax
    jmp real
END
$CC -c boot.s
shows 'movw 2\(%bx,%si\), %ax' $CC objdump -M i8086 -s real boot.o
shows 'callw elsewhere' $CC objdump -M i8086 -s real boot.o
shows 'ljmpl \$8, \$4660' $CC objdump -M i8086 -s real boot.o
shows 'mov eax, dword ptr \[elsewhere\]' $CC objdump -M intel,i386 -s protected boot.o
fails 'has a choice of mode' $CC objdump -M go,i386 boot.o

# A listing knows no modes, but keeps the bytes.
$CC -S boot.s -o listing.s
$CC -c listing.s
same "$(objdump -sr -j .text listing.o | tail -n +3)" "$(objdump -sr -j .text boot.o | tail -n +3)"

cat >newer.c <<'END'
void newer(void) {
    __asm__("%{nf%} addq %%r16, %%r17, %%r18; ccmpeq %{dfv=of,cf%} $1, %%r31; %{rex2%} incl %%eax" ::: "r18", "rax");
    __asm__("tilezero %%tmm1; vpermil2ps $3, %%xmm1, %%xmm2, %%xmm3, %%xmm4" ::: "tmm1", "xmm4");
    __asm__("vprotb $1, %xmm1, %xmm2; movq counter@gottpoff(%rip), %r16; addq counter@gottpoff(%rip), %r16, %r17");
    // llvm-mc 19 exchanges these two registers, against the manual.
    __asm__("urdmsr %r14, %r12");
}
END
$CC -c newer.c
shows '\{nf\} addq %r16, %r17, %r18' $CC objdump newer.o
shows 'ccmpeq \{dfv=of,cf\} \$1, %r31' $CC objdump newer.o
shows '\{rex2\} incl %eax' $CC objdump newer.o
shows 'tilezero tmm1' $CC objdump -M intel newer.o
shows 'vpermil2ps xmm4, xmm3, xmm2, xmm1, 3' $CC objdump -M intel newer.o
shows 'f2 45 0f 38 f8 f4 +urdmsr %r14, %r12' $CC objdump newer.o
shows 'BYTE .* // movq .*%r16' $CC objdump -M go newer.o
shows 'REX2 +d5 00' $CC objdump --fields newer.o
shows 'XOP +8f e8 78' $CC objdump --fields newer.o
shows 'R_X86_64_CODE_4_GOTTPOFF counter-4' $CC objdump newer.o
shows 'R_X86_64_CODE_6_GOTTPOFF counter-4' $CC objdump newer.o
for syntax in att intel; do
    $CC -S -masm=att newer.c -o first.s
    $CC -S -masm=$syntax first.s -o again.s
    $CC -c again.s
    same "$(objdump -s -j .text again.o | tail -n +3)" "$(objdump -s -j .text newer.o | tail -n +3)"
done

# The assembler knows these extensions, but C has no intrinsics for them.
same "$($CC -march=native -dM -E -xc /dev/null | grep -c -E '__(AMX|APX|AVX512FP16|AVX512BF16|AVXIFMA|XOP|SSE4A)' || true)" 0
$CC -mno-apxf -mno-avxifma -c newer.c
fails "unrecognized command-line option '-mavx512fp16'" $CC -mavx512fp16 -c newer.c
