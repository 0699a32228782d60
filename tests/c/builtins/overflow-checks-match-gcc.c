#include "overflow-checks-match-gcc.h"
#include "check.h"

int main(void)
{
    for (int round = 0; round < 3000; round++) {
        unsigned_wide a = random_wide(), b = random_wide();
        CHECK_EQ(compute(a, b), by_peer(a, b));
    }

    struct { int narrow : 4; } bits = {0};
    int seven = 7, sum;
    CHECK(!__builtin_add_overflow_p(seven, 0, bits.narrow));
    CHECK(__builtin_add_overflow_p(seven, 1, bits.narrow));
    CHECK(__builtin_sadd_overflow(seven, __INT_MAX__, &sum));
    CHECK_EQ(sum, -__INT_MAX__ + 5);
}
