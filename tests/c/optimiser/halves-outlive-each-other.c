// One half of a 64-bit value dies early, and the other lives on through branches and calls.
#include "check.h"

typedef unsigned long long u64;

static volatile int ready = 1;
static volatile unsigned sink;

static unsigned scramble(unsigned a, unsigned b, unsigned c, unsigned d) { return sink = a ^ b ^ c ^ d; }
static unsigned (*volatile call)(unsigned, unsigned, unsigned, unsigned) = scramble;

#define SURVIVOR(name, early, late)                          \
    __attribute__((noinline)) static unsigned name(u64 n)    \
    {                                                        \
        if (early == 1 || early == 2 || early == 4)          \
            return early;                                    \
        if (ready)                                           \
            call(5, 6, 7, 8);                                \
        if (ready)                                           \
            sink = 9;                                        \
        return late;                                         \
    }

SURVIVOR(low_half, (unsigned)(n >> 32), (unsigned)n)
SURVIVOR(high_half, (unsigned)n, (unsigned)(n >> 32))

int main(void)
{
    CHECK_EQ(low_half(0x1111111122222222), 0x22222222);
    CHECK_EQ(high_half(0x1111111122222222), 0x11111111);
}
