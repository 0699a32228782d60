// flags: -std=gnu89
#include "check.h"

static narrow(c, f, n) char c; float f; { return c + (int)f + n; }
static double with_prototype(float, short);
static double with_prototype(f, s) float f; short s; { return f * s; }
static last(n, items) int n; int items[]; { return items[n - 1]; }
extern inline replaced() { return 1; }
int replaced() { return 2; }
static implicit_int = 3;

main() {
    int items[2];
    items[1] = 9;
    CHECK_EQ(narrow(0x101, 2.5, 10), 13);
    CHECK_DOUBLE(with_prototype(1.5, 4), 6);
    CHECK_EQ(last(2, items), 9);
    CHECK_EQ(replaced(), 2);
    CHECK_EQ(implicit_int + declared_by_the_call(2), 6);
    CHECK_EQ(sizeof(sizeof(enum { LEAKS = 4 }) ? 0 : 0) + LEAKS, 8);
    return 0;
}

declared_by_the_call(n) { return n + 1; }
