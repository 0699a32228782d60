# targets: x86_64 aarch64 powerpc
cat >library.c <<'END'
#include <string.h>
struct big { char bytes[4000]; };
ATTRIBUTE int outside(int);
_Thread_local int count = 2;
int twice(int x) { char text[16]; memset(text, x, x); return outside(x) + outside(text[0]) + count; }
int last(int x) { return outside(x); }
void copy(struct big *to, struct big *from) { *to = *from; }
END
echo 'int twice(int), last(int); int outside(int x) { return x; } int main(void) { return twice(3) + last(1) != 9; }' >main.c
for level in -O0 -O1; do
    $CC $level -DATTRIBUTE= -fPIC -fno-plt -fstack-protector-strong -c library.c
    $GCC -shared library.o -o libuse.so
    lacks 'J(U)?MP_SLOT.*(outside|memset|memcpy|stack_chk)' readelf -rW libuse.so
    $CC $level -fno-plt main.c -L. -luse '-Wl,-rpath,$ORIGIN' -o program
    $RUN ./program
    $CC $level -DATTRIBUTE= -fPIC -fno-plt library.c main.c -o joined
    $RUN ./joined
    $CC $level -DATTRIBUTE= -fno-pie -fno-plt -static library.c main.c -o fixed
    $RUN ./fixed
done
$CC '-DATTRIBUTE=__attribute__((noplt))' -fPIC -c library.c
$GCC -shared library.o -o libuse.so
lacks 'J(U)?MP_SLOT.*outside' readelf -rW libuse.so
shows 'J(U)?MP_SLOT.*memset' readelf -rW libuse.so
