cat >unit.c <<'END'
__attribute__((nocf_check)) int hidden(void) { return 1; }
int (*legacy)(void) __attribute__((nocf_check)) = hidden;
int (*tracked)(void);
int last(void) { return legacy(); }
int other(void) { return tracked() + 1; }
END
for level in -O0 -O1; do
    prints '' $CC $level -fcf-protection -Werror -c unit.c
    lacks endbr64 objdump -d --disassemble=hidden unit.o
    shows 'notrack call' objdump -d --disassemble=last unit.o
    shows endbr64 objdump -d --disassemble=other unit.o
    lacks notrack objdump -d --disassemble=other unit.o
done
shows "'nocf_check' is ignored without -fcf-protection" $CC -c unit.c
