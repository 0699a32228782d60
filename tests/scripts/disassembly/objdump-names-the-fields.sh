cat >code.s <<'END'
sample:
    lock addq $300, 8(%rax,%r9,4)
    .byte 0x06
    jmp sample
END
$CC -c code.s
prints 'sample in .text:
0: f0 4a 81 44 88 08 2c 01 00 00 lock addq $300, 8(%rax,%r9,4)
prefix f0
REX 4a
opcode 81
ModR/M 44
SIB 88
displacement 08
immediate 2c 01 00 00
a: 06 (unknown)
b: eb f3 jmp sample
opcode eb
distance f3' sed -E 's/ +/ /g; s/^ //' <($CC objdump --fields code.o)
shows 'add qword ptr \[rax \+ 4\*r9 \+ 8\], 300' $CC objdump -M intel code.o

write_hello
$CC hello.c -o hello
shows 'callq puts@PLT' $CC objdump -s main hello
shows 'CALL puts\(SB\)' $CC objdump -M go -s main hello
shows 'LOCK; ADDQ \$300, 8\(AX\)\(R9\*4\)' $CC objdump -M go code.o
