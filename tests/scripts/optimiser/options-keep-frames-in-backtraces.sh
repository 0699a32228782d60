cat >depth.c <<'END'
#include <execinfo.h>
#include <stdio.h>
static void *frames[64];
static int inner(void) { return backtrace(frames, 64); }
static int outer(void) { return inner(); }
int main(void) { printf("%d\n", outer() - backtrace(frames, 64)); }
END
$CC -O1 depth.c
prints 0 ./a.out
$CC -O1 -fno-inline -fno-optimize-sibling-calls depth.c
prints 2 ./a.out
