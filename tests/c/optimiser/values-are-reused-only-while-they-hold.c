// An earlier load or result stands in for a later one only if nothing may have changed it.
#include "check.h"

#define OPAQUE __attribute__((noinline))

int global;
extern int same_global __attribute__((alias("global")));

OPAQUE int across_store(int *p, int *q) { int old = *p; *q = 9; return old * 10 + *p; }
OPAQUE int across_narrow_store(int *p) { *p = 0; ((char *)p)[1] = ((char *)p)[2] = 1; return *p; }
OPAQUE int across_alias(void) { global = 1; same_global = 2; return global; }
OPAQUE int stored_then_loaded(unsigned char *p, int x) { *p = x; return *p + *(signed char *)p; }

OPAQUE int on_one_path(int *p, int x, int take) {
    int a = x * 3, b = *p;
    if (take) x++, *p += 1;
    return (x * 3 - a) * 10 + *p - b;
}

OPAQUE int round_a_loop(int x, int n) {
    int first = x * 7, last = 0, copy = x;
again:
    last = x * 7 + copy;
    x++;
    if (--n) goto again;
    return last - first;
}

OPAQUE int stepping(const int *p) {
    const int *old = p++;
    int a = *old, b = *p++;
    p += 1;
    return a * 1000 + b * 100 + old[1] * 10 + *p;
}

static int is_small(int x) { if (x < 0) return 0; if (x > 9) return 0; return 1; }
OPAQUE int count_small(int a, int b) { int n = 0; if (is_small(a)) n++; if (!is_small(b)) n += 10; return n; }

OPAQUE unsigned rotate(unsigned x, int n) { return (x << 5 | x >> 27) ^ (x >> n | x << (32 - n)); }
OPAQUE int choose(int a, int b) { a = a < b ? b : 7; b = a > 7 ? 3 : b; return a * 10 + b; }

int main(void) {
    int cell = 1, row[] = {1, 2, 3, 4};
    CHECK_EQ(across_store(&cell, &cell), 19);
    CHECK_EQ(across_narrow_store(&cell), 0x10100);
    CHECK_EQ(across_alias(), 2);
    CHECK_EQ(stored_then_loaded((unsigned char *)&cell, 0x1ff), 254);
    CHECK_EQ(on_one_path(row, 5, 0), 0);
    CHECK_EQ(on_one_path(&cell, 5, 1), 31);
    CHECK_EQ(round_a_loop(2, 3), 16);
    CHECK_EQ(stepping(row), 1224);
    CHECK_EQ(count_small(3, 12) * 100 + count_small(-1, 9), 1100);
    CHECK_EQ(rotate(0x80000001, 4), 0x18000030);
    CHECK_EQ(choose(1, 8) * 100 + choose(9, 2), 8372);
    return 0;
}
