#include "check.h"

struct mixed { char before; unsigned a : 5; int b : 9; char after; unsigned c : 3, : 0, d : 20; long long e : 40; };

int main(void)
{
    volatile struct mixed it = {1, 2, -3, 4, 5, 6, -7};
    it.a += 29, it.b *= 50, it.c--, it.d = -1, it.e <<= 33;
    CHECK_EQ(it.before * 10 + it.after, 14);
    CHECK_EQ(it.a, 31);
    CHECK_EQ(it.b, -150);
    CHECK_EQ(it.c, 4);
    CHECK_EQ(it.d, 0xfffff);
    CHECK_EQ(it.e, -7 * (1LL << 33));
}
