# The root holds musl and nothing else.
triple=$(uname -m)-linux-musl
mkdir -p root/usr/{lib,include}
ln -s /usr/lib/$triple root/usr/lib
ln -s /usr/include/$triple root/usr/include
cat >main.c <<'END'
#include <math.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#ifdef __GLIBC__
#error these are the headers of glibc
#endif
static void report(void) { printf("%g\n", sqrt(atof("6.25"))); }
int main(void) { return atexit(report); }
END
PATH= $CC --target=$triple --sysroot=root -static main.c -lm -o static
prints 2.5 ./static
$CC --target=$triple main.c -lm -o dynamic
prints 2.5 ./dynamic
shows 'ld-musl' readelf -l dynamic
$CC main.c -o by-specs -specs /usr/lib/$triple/musl-gcc.specs
prints 2.5 ./by-specs
