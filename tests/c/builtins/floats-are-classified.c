#include <float.h>
#include <math.h>
#include "check.h"

#define CHECK_CLASSES(real, smallest)                                                   \
    do {                                                                                \
        volatile real zero = 0, normal = smallest, infinity = INFINITY, nan = NAN;      \
        CHECK_EQ(__builtin_fpclassify(1, 2, 3, 4, 5, nan), 1);                          \
        CHECK_EQ(__builtin_fpclassify(1, 2, 3, 4, 5, -infinity), 2);                    \
        CHECK_EQ(__builtin_fpclassify(1, 2, 3, 4, 5, -normal), 3);                      \
        CHECK_EQ(__builtin_fpclassify(1, 2, 3, 4, 5, normal / 2), 4);                   \
        CHECK_EQ(__builtin_fpclassify(1, 2, 3, 4, 5, -zero), 5);                        \
        CHECK_EQ(__builtin_isinf_sign(-infinity), -1);                                  \
        CHECK_EQ(__builtin_isinf_sign(-normal), 0);                                     \
        CHECK(isfinite(normal) && !isfinite(nan) && !isfinite(infinity));               \
        CHECK(signbit(-zero) && !signbit(zero));                                        \
        CHECK(isless(zero, normal) && !isless(nan, normal) && isgreaterequal(zero, 0)); \
        CHECK(isunordered(zero, nan) && !isunordered(zero, infinity));                  \
        CHECK(islessgreater(normal, zero) && !islessgreater(nan, zero));                \
    } while (0)

int main(void)
{
    CHECK_CLASSES(float, FLT_MIN);
    CHECK_CLASSES(double, DBL_MIN);
    CHECK_CLASSES(long double, LDBL_MIN);

    volatile double two = 2, negative_zero = -0.0;
    CHECK_DOUBLE(__builtin_copysignf(two, negative_zero), -2);
    CHECK_DOUBLE(__builtin_copysign(-two, two), 2);
    CHECK_DOUBLE(__builtin_copysignl(two, negative_zero), -2);
    CHECK_DOUBLE(__builtin_fabsl(-two), 2);
    CHECK_DOUBLE(__builtin_powi(two, -(int)two), 0.25);
    CHECK(isnan(__builtin_nan("0X1")));
}
