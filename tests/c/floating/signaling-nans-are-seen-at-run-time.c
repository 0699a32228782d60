// flags: -fsignaling-nans -lm
#include <math.h>
#include "exceptions.h"

#define TEST(type, suffix)                                                      \
    {                                                                           \
        volatile type nan = __builtin_nans##suffix(""), zero = -0.0, least = __FLT_MIN__; \
        CHECK_RAISES(__builtin_isnan(nan) + __builtin_isinf(nan) + __builtin_isnormal(nan), 0); \
        CHECK_RAISES(__builtin_isfinite(nan) + __builtin_fpclassify(0, 1, 2, 3, 4, nan), 0); \
        CHECK_RAISES(nan == 1, FE_INVALID);                                     \
        CHECK_RAISES(isless(nan, 1), FE_INVALID);                               \
        CHECK_RAISES(__builtin_nans##suffix("") / 2, FE_INVALID);               \
        CHECK_EQ(__builtin_fpclassify(0, 1, 2, 3, 4, nan), 0);                  \
        CHECK_EQ(__builtin_fpclassify(0, 1, 2, 3, 4, 1 / zero), 1);             \
        CHECK_EQ(__builtin_fpclassify(0, 1, 2, 3, 4, -least), 2);               \
        CHECK_EQ(__builtin_fpclassify(0, 1, 2, 3, 4, least / 2), sizeof(type) == 4 ? 3 : 2); \
        CHECK_EQ(__builtin_fpclassify(0, 1, 2, 3, 4, zero), 4);                 \
    }

int main(void)
{
    EACH_TYPE(TEST)
    CHECK_RAISES((double)__builtin_nansf(""), FE_INVALID);
    CHECK_RAISES((float)__builtin_nans(""), FE_INVALID);
}
