// flags: -lm
#include <math.h>
#include "exceptions.h"

#define TEST(type, suffix)                                                      \
    {                                                                           \
        typedef __typeof__(_Generic((type)0, float: 0.f, default: 0.)) lane;    \
        typedef lane pair __attribute__((vector_size(16)));                     \
        volatile type nan = NAN, two = 2;                                       \
        CHECK_RAISES(nan < two, FE_INVALID);                                    \
        CHECK_RAISES(two <= nan, FE_INVALID);                                   \
        CHECK_RAISES(!(nan > two), FE_INVALID);                                 \
        CHECK_RAISES(nan >= 0 ? two : -two, FE_INVALID);                        \
        CHECK_RAISES(((pair){two, nan} < (pair){two, two})[1], FE_INVALID);     \
        CHECK_RAISES(((pair){two, nan} != (pair){two, two})[1], 0);             \
        CHECK_RAISES(two < two, 0);                                             \
        CHECK_RAISES((nan == two) + (nan != two) + !nan, 0);                    \
        CHECK_RAISES(isless(nan, two) + islessequal(nan, two) + islessgreater(nan, two), 0); \
        CHECK_RAISES(isgreater(nan, two) ? 1 : !isgreaterequal(two, nan) ? 2 : 3, 0); \
        CHECK_RAISES(isunordered(nan, two) + fpclassify(nan) + isnormal(nan), 0); \
        CHECK_RAISES(isfinite(nan) + isinf(nan) + isnan(nan), 0);               \
        CHECK(!isless(nan, two) && isless(-two, two) && !isgreaterequal(-two, two)); \
    }

int main(void)
{
    EACH_TYPE(TEST)
}
