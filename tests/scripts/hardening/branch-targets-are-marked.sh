cat >main.c <<'END'
#include <setjmp.h>
int main(int argc, char **argv)
{
    jmp_buf buffer;
    void *volatile next = &&done;
    if (setjmp(buffer))
        goto *next;
    switch (argc) {
    case 1: longjmp(buffer, 1);
    case 2: return 7; case 3: return 4; case 4: return 9; case 5: return 2; case 6: return 8;
    }
done:
    return __CET__ != 3;
}
END
for level in -O0 -O1; do
    $CC $level -fcf-protection -c main.c
    # The function, the return from setjmp, and the label.
    same "$(objdump -d main.o | grep -c endbr64)" 3
    shows 'notrack jmp' objdump -d main.o
    shows 'x86 feature: IBT, SHSTK' readelf -n main.o
    $CC main.o
    ./a.out
done
$CC -fcf-protection=return -c main.c
lacks endbr64 objdump -d main.o
shows 'x86 feature: SHSTK' readelf -n main.o
