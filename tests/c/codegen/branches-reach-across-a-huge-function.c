// Every kind of branch crosses more than a megabyte of code, forwards and backwards.
// targets: aarch64 powerpc
#include "check.h"

#define X4(s) s s s s
#define X64(s) X4(X4(X4(s)))
#define X8192(s) X64(X64(s s))

struct block { long words[8]; };

static volatile long counter;
static volatile struct block from, to;

__attribute__((noinline)) static long huge(int flags, long limit, double real, int choice) {
    void *volatile exit = &&done;
    int rounds = 0;
again:
    if (flags & 4) goto after;
    if (limit == 0) goto after;
    if (limit < 0) goto after;
    if (!(real < 1.5)) goto after;
    switch (choice) {
    case 1: case 2: case 3: case 4: case 5: goto after;
    case 6: goto *exit;
    }
    X8192(to = from; counter++;)
after:
    // The function is emitted twice, and this label must still be defined once.
    __asm__ volatile("only_once: nop");
    if (++rounds < limit) goto again;
done:
    return rounds;
}

int main(void) {
    CHECK_EQ(huge(4, 2, 0, 0), 2);
    CHECK_EQ(huge(0, 0, 0, 0), 1);
    CHECK_EQ(huge(0, -1, 0, 0), 1);
    CHECK_EQ(huge(0, 2, __builtin_nan(""), 0), 2);
    CHECK_EQ(huge(0, 3, 0, 5), 3);
    CHECK_EQ(huge(0, 3, 0, 6), 0);
    CHECK_EQ(counter, 0);
    CHECK_EQ(huge(3, 3, 1, 7), 3);
    CHECK_EQ(counter, 3 * 8192);
}
