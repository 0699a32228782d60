// flags: -lm
#include "exceptions.h"

#define TEST(type, suffix)                                                      \
    {                                                                           \
        volatile type large = 0x1p31, huge = -0x1p40, small = -0.5, tiny = 0x1p-140; \
        CHECK_RAISES((int)large, FE_INVALID);                                   \
        CHECK_RAISES((int)huge, FE_INVALID);                                    \
        CHECK_RAISES((int)-large, 0);                                           \
        CHECK_RAISES((unsigned)large, 0);                                       \
        CHECK_RAISES((unsigned)small, 0);                                       \
        CHECK_RAISES((long long)huge, 0);                                       \
        CHECK_RAISES((long long)tiny, 0);                                       \
        CHECK_RAISES((unsigned long long)(small * __builtin_nanf("")), FE_INVALID); \
    }

int main(void)
{
    EACH_TYPE(TEST)
    volatile long double one = 1, sliver = 0x1p-60;
    CHECK_EQ((int)(one * 5 - sliver), 4);
    CHECK_EQ((int)(sliver - one * 5), -4);
    CHECK_EQ((unsigned)(one * 5 + sliver), 5);
}
