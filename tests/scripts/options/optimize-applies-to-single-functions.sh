cat >unit.c <<'END'
static int helper(int x) { return x + 1; }
int before(int x) { int unused = 0x1111; return helper(x); }
#pragma GCC push_options
#pragma GCC optimize ("O0")
#ifdef __OPTIMIZE__
#error the pragma has left the macro
#endif
int declared_inside(int);
int inside(int x) { int unused = 0x2222; return helper(x); }
__attribute__((optimize(2))) int overridden(int x) { int unused = 0x3333; return x; }
#pragma GCC pop_options
int declared_inside(int x) { int unused = 0x4444; return x; }
int after(int x) { int unused = 0x5555; return x; }
__attribute__((optimize("-O0"))) int by_attribute(int x) { int unused = 0x6666; return x; }
END
stores() { objdump -d unit.o | grep -Eo '0x(.)\1\1\1,' | tr -d , | xargs; }
$CC -O2 -c unit.c
prints '0x2222 0x4444 0x6666' stores
$CC -O0 -c unit.c
prints '0x1111 0x2222 0x4444 0x5555 0x6666' stores

echo '__attribute__((optimize("O2,no-tree-vectorize", "unroll-loops", OPTION))) void f(void) {}' >one.c
prints '' $CC '-DOPTION="wrapv"' -Werror -c one.c
shows "warning: 'optimize' does not take '-finvented'" $CC '-DOPTION="invented"' -c one.c
shows "warning: 'optimize' does not take '-fPIC'" $CC '-DOPTION="PIC"' -c one.c
fails "one.c:1:.*rcc does not support '-ftrapv'" $CC '-DOPTION="trapv"' -c one.c
