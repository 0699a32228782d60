#include "check.h"
#include <setjmp.h>

static int twice(int n) { return 2 * n; }

// More variables than there are registers, each alive across calls and a backward jump.
static long crowded(register int turns)
{
    register long a = 1, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, h = 8, i = 9;
    register double half = 0.5;
    register unsigned char wraps = 250;
    long in_frame = 0;
again:
    a += twice(1), b += a, c += b, d += c, e += d, f += e, g += f, h += g, i += h;
    half += twice(2), wraps += 3, in_frame += wraps;
    if (--turns)
        goto again;
    return i + (long)half + in_frame;
}

static int after_longjmp(void)
{
    static jmp_buf back;
    register int unchanged = twice(21);
    if (!setjmp(back))
        longjmp(back, 1);
    return unchanged;
}

int main(void)
{
    register struct { short x, y; } point = {3, -4};
    register int old = 5, stepped = old++;
    CHECK_EQ(crowded(3), 605 + 12 + 256);
    CHECK_EQ(after_longjmp(), 42);
    CHECK_EQ(point.x * point.y, -12);
    CHECK_EQ(old * 10 + stepped, 65);
}
