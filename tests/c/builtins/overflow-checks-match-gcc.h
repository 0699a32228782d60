/* Both sides compile `compute`, under different names. It tries every triple of types. */
#include "random.h"

unsigned long long by_peer(unsigned_wide, unsigned_wide);

#define TRY(operation, A, B, R)                                                  \
    {                                                                            \
        R result;                                                                \
        hash = hash * 31 + __builtin_##operation##_overflow((A)a, (B)b, &result); \
        hash = hash * 31 + (unsigned long long)result + (unsigned long long)((unsigned_wide)result >> WIDE_BITS / 2); \
    }
#define OPERATIONS(A, B, R) TRY(add, A, B, R) TRY(sub, A, B, R) TRY(mul, A, B, R)
#define RESULTS(A, B)                                                            \
    OPERATIONS(A, B, unsigned char) OPERATIONS(A, B, int) OPERATIONS(A, B, long) \
    OPERATIONS(A, B, unsigned long) OPERATIONS(A, B, wide) OPERATIONS(A, B, unsigned_wide)
#define RIGHTS(A) RESULTS(A, short) RESULTS(A, unsigned) RESULTS(A, long) RESULTS(A, unsigned long) RESULTS(A, wide)

static unsigned long long compute(unsigned_wide a, unsigned_wide b)
{
    unsigned long long hash = 0;
    RIGHTS(int) RIGHTS(unsigned long) RIGHTS(unsigned_wide)
    OPERATIONS(long, long, long) OPERATIONS(wide, wide, wide) OPERATIONS(unsigned, unsigned, unsigned)
    return hash;
}
