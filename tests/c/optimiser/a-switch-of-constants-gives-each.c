// A `switch` that only picks constants, and stores on both ways of a branch, agree with plain code.
#include <limits.h>
#include "check.h"

#define BOTH(type, name, parameter, ...)                                                  \
    __attribute__((noinline)) static type name(parameter x) { __VA_ARGS__ }               \
    __attribute__((noinline, optimize(0))) static type plain_##name(parameter x) { __VA_ARGS__ }

BOTH(int, returned, int, switch (x) { case -2: return 3; case -1: return -4; case 0: case 5: return 7; case 2: return 1; } return -9;)
BOTH(int, two_words, int, int y = 0; switch (x) { case 1: y = 200; break; case 3: y = 9; break; case 9: y = 77; break;
     case 12: y = 1; break; case 16: y = 0; break; default: y = 0; } return y * x;)
BOTH(long long, wide, long long, switch (x) { case 7: return 1LL << 40; case 8: return (1LL << 40) + 9; case 9: case 10: return (1LL << 40) - 3;
     case 11: return (1LL << 40) + 2; } return x;)
BOTH(int, pair, unsigned char, int a = 5, b = 1; switch (x) { case 'a': a = 1, b = -1; break; case 'b': a = 2; break;
     case 'd': b = 3; break; case 'e': a = 0, b = 0; break; } return a * 100 + b;)
BOTH(int, flags, int, switch (x) { case 0: case 9: case 31: case 32: case 63: case 64: case 100: case 127: return 1; } return 0;)
BOTH(int, limits, int, switch (x) { case INT_MAX: return INT_MIN; case INT_MAX - 1: return INT_MAX; case INT_MAX - 2: return 0;
     case INT_MAX - 3: return -1; } return 2;)
BOTH(int, hole_works, int, volatile int y = 0; switch (x) { case 1: return 1; case 2: return 3; case 4: return 2; case 5: return 6; } return y + x;)
BOTH(int, stores, int, volatile int at = x & 1; short cells[2] = {1, 2}, *cell = cells + at;
     if (x & 2) *cell = x * 999; else *cell = -x; if (x & 4) cells[at] = 3; else cells[!at] = 4; return cells[0] * 7 + cells[1];)

int main(void)
{
    for (int x = -70; x < 200; x++) {
        CHECK_EQ(returned(x), plain_returned(x));
        CHECK_EQ(two_words(x), plain_two_words(x));
        CHECK_EQ(wide(x), plain_wide(x));
        CHECK_EQ(wide(x + (1LL << 32)), plain_wide(x + (1LL << 32)));
        CHECK_EQ(pair(x), plain_pair(x));
        CHECK_EQ(flags(x), plain_flags(x));
        CHECK_EQ(limits(INT_MAX - (unsigned)x), plain_limits(INT_MAX - (unsigned)x));
        CHECK_EQ(hole_works(x), plain_hole_works(x));
        CHECK_EQ(stores(x), plain_stores(x));
    }
    CHECK_EQ(returned(-1) + two_words(9) + pair('a') + flags(127), -4 + 693 + 99 + 1);
}
