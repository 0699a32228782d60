# targets: x86_64 aarch64 powerpc
rcc=${CC%% *}
cat >code.c <<'END'
int puts(const char *);
int counter;
int first(void) { return counter; }
int second(void) { return puts("text") + 1; }
int main(void) { return first() + second(); }
END
$CC -O1 -c code.c
same "$($rcc objdump code.o | grep -v '^ ' | xargs)" 'first in .text: second in .text: main in .text:'
lacks 'first|main' $rcc objdump -s '^s.c' code.o
shows '(callq|bl) puts' $rcc objdump -s second code.o
shows ': R_(X86_64_PLT32|AARCH64_CALL26|PPC_PLTREL24) puts' $rcc objdump -s second code.o
shows '^ +opcode ' $rcc objdump --fields code.o

# gcc's code, in a program.
$GCC -O1 -fno-inline code.c -o program
shows '(callq|bl) second$' $rcc objdump -s '^main$' program
lacks unknown $rcc objdump -s '^(main|first|second)$' program

fails "no function matches 'third'" $rcc objdump -s third code.o
fails 'no regular expression' $rcc objdump -s '(' code.o
fails "'code.c': it is no ELF file" $rcc objdump code.c
head -c 200 code.o >cut.o
fails "cannot disassemble 'cut.o'" $rcc objdump cut.o
fails "cannot read 'absent.o'" $rcc objdump absent.o
