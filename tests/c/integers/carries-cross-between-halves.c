// Each way to write a 64-bit sum, against the same sum in 16-bit digits.
#include "check.h"

typedef unsigned long long u64;

static const volatile u64 edges[] = {
    0, 1, 0x7fffffff, 0x80000000, 0xffffffff, 0x100000000, 0x1ffffffff, 0xffffffff00000000, 1ULL << 63, -1ULL,
};

static u64 sum(u64 a, u64 b, unsigned carry)
{
    u64 result = 0;
    for (int shift = 0; shift < 64; shift += 16) {
        carry += (unsigned)(a >> shift & 0xffff) + (unsigned)(b >> shift & 0xffff);
        result |= (u64)(carry & 0xffff) << shift;
        carry >>= 16;
    }
    return result;
}

static u64 difference(u64 a, u64 b) { return sum(a, ~b, 1); }

__attribute__((noinline)) static void check(u64 a, u64 b)
{
    unsigned low = b;
    CHECK_EQ(a + b, sum(a, b, 0));
    CHECK_EQ(a + a, sum(a, a, 0));
    CHECK_EQ(a + low, sum(a, low, 0));
    CHECK_EQ(a + 0x123456789, sum(a, 0x123456789, 0));
    CHECK_EQ((a + b) >> 32, sum(a, b, 0) >> 32);
    CHECK_EQ(a - b, difference(a, b));
    CHECK_EQ(a - low, difference(a, low));
    CHECK_EQ(low - a, difference(low, a));
    CHECK_EQ(a - 1, difference(a, 1));
    CHECK_EQ(0x100000001 - a, difference(0x100000001, a));
    CHECK_EQ((a - b) >> 32, difference(a, b) >> 32);
    CHECK_EQ(-a, difference(0, a));
}

// The same steps written out, with variables that a fused form could overwrite too early.
__attribute__((noinline)) static void check_by_hand(unsigned a, unsigned b, unsigned c)
{
    unsigned x = a, y = c;
    for (int i = 0; i < 3; i++) {
        unsigned old_x = x, old_y = y;
        x += b;
        y = y + x + (x < b);
        CHECK_EQ(y, (unsigned)(sum((u64)old_y << 32 | old_x, (u64)x << 32 | b, 0) >> 32));
        old_y = y;
        x -= b;
        y -= x < b;
        CHECK_EQ(y, old_x < b ? old_y - 1 : old_y);
    }
}

int main(void)
{
    enum { COUNT = sizeof edges / sizeof *edges };
    for (int i = 0; i < COUNT * COUNT; i++) {
        check(edges[i / COUNT], edges[i % COUNT]);
        check_by_hand(edges[i / COUNT], edges[i % COUNT], i);
    }
}
