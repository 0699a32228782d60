#include "check.h"

/* Each result is computed once by the compiler and once by the processor. */
#define SAME(type, a, op, b)                     \
    do {                                         \
        static const type folded = (type)(a) op (type)(b); \
        volatile type left = (a), right = (b);   \
        CHECK(folded == (type)(left op right));  \
    } while (0)

static double infinite = 1.0 / 0.0;
static double not_a_number = 0.0 / 0.0;

int main(void) {
    SAME(float, 0.1, +, 0.2);
    SAME(float, 16777216, +, 1);
    SAME(float, 1e-30, *, 1e-10);
    SAME(double, 1, /, 3);
    SAME(double, 0x1p-1022, /, 3);
    SAME(double, 9007199254740993LL, -, 1);
    SAME(long double, 1, /, 4);
    SAME(long double, 18446744073709551615ULL, -, 1);
    CHECK(infinite > 1e308);
    CHECK(not_a_number != not_a_number);
    CHECK(0x1.8p1 == 3 && 0x.8p0f == 0.5f && 1e1L == 10 && 09.5 == 9.5);
    CHECK(1.00000005960464477539062500001f > 1.0f);
    CHECK_EQ((int)-2.9, -2);
    CHECK_EQ((unsigned long long)1e19, 10000000000000000000ULL);
    CHECK_EQ((_Bool)0.1, 1);
    CHECK_EQ((_Bool)-0.0, 0);
    CHECK_EQ(__builtin_signbit(-0.0) != 0, 1);
    CHECK_TYPE(1.0f + 1, float);
    CHECK_TYPE(1.0f + 1.0, double);
    CHECK_TYPE(1.0L + 1.0, long double);
    return 0;
}
