// levels: -O1 -O2
// Ten million frames would overflow the stack.
#include "check.h"

#define DEPTH 10000000
#define MANY long a, long b, long c, long d, long e, long f, long g, long h, long i, long j

__attribute__((noinline)) static long count_down(long n, long sum)
{
    if (n == 0)
        return sum;
    return count_down(n - 1, sum + 2);
}

static long through_pointer(long n, long sum);
static long (*volatile next)(long, long) = through_pointer;

static long through_pointer(long n, long sum)
{
    if (n == 0)
        return sum;
    return next(n - 1, sum + 3);
}

static long rotate(long n, MANY);
static long (*volatile rotation)(long, MANY) = rotate;

/* Each argument on the stack takes the place of one that another is made from. */
static long rotate(long n, MANY)
{
    if (n == 0)
        return a + 10 * b + 100 * i + 1000 * j;
    return rotation(n - 1, j, a, b, c, d, e, f, g, h, i);
}

/* Its callee takes more of the stack than it was given. */
__attribute__((noinline)) static long widen(long n)
{
    return rotation(n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9);
}

int main(void)
{
    CHECK_EQ(count_down(DEPTH, 0), 2 * DEPTH);
    CHECK_EQ(through_pointer(DEPTH, 0), 3 * DEPTH);
    CHECK_EQ(widen(DEPTH + 3), 7 + 80 + 500 + 6000);
}
