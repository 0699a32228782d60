/* Both sides compile `compute`, under different names. */
#include "random.h"

struct results {
    unsigned_wide integers[32];
    long double reals[6];
};

void by_peer(struct results *, unsigned_wide, unsigned_wide);

static void compute(struct results *results, unsigned_wide a, unsigned_wide b)
{
    wide x = a, y = b;
    int count = b % WIDE_BITS;
    *results = (struct results){
        {a + b, a - b, a * b, -a, ~a ^ b, b ? a / b : 0, b ? a % b : 0, y && y != -1 ? x / y : 0,
         y && y != -1 ? x % y : 0, a << count, a >> count, x >> count, a << 1, a >> 31, x >> 32,
         x >> (WIDE_BITS / 2), a << (WIDE_BITS - 3), a < b, a >= b, x <= y, x > y, x < 0, a == b, !a,
         (signed char)a, (unsigned)a * (wide)(int)b, (unsigned_wide)(double)(a >> 1), (wide)(float)(x / 2),
         (wide)((double)x / 1e9), (unsigned_wide)(long double)(a >> 1)},
        {(float)a, (float)x, (double)a, (double)x, (long double)a, (long double)x},
    };
}
