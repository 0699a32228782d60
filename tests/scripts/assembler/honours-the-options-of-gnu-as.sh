printf '.warning "unfinished"\n' >loud.s
echo 'asm(".warning \"unfinished\"");' >loud.c
for source in loud.s loud.c; do
    shows 'warning: unfinished' $CC -c $source -Werror
    prints '' eval "$CC -c $source -Wa,--fatal-warnings,-W 2>&1"
    prints '' eval "$CC -c $source -w 2>&1"
    rm loud.o
    fails 'error: unfinished' $CC -c $source -w -Wa,--fatal-warnings
    test ! -e loud.o
done

echo '.section .note.GNU-stack, "x", @progbits' >stack.s
note() { $CC -c stack.s "$@" && readelf -SW stack.o | grep GNU-stack; }
shows ' X ' note
lacks ' X ' note -Wa,--noexecstack
: >stack.s
lacks ' X ' note
shows ' X ' note -Wa,--execstack

echo 'movq value@GOTPCREL(%rip), %rax' >got.s
echo 'extern int value; int get(void) { return value; }' >got.c
relocations() { $CC -fPIC -c "$@" && readelf -rW got.o; }
for source in got.s got.c; do
    shows GOTPCRELX relocations $source
    shows 'GOTPCREL ' relocations $source -Wa,-mrelax-relocations=no
done

# Each of the two searches only its own directories.
mkdir parts
touch parts/part.inc
echo '.include "part.inc"' >search.s
echo '#include "part.inc"' >search.c
$CC -c search.s -Wa,-Iparts
fails part.inc $CC -c search.c -Wa,-Iparts
fails part.inc $CC -c search.s -idirafter parts
