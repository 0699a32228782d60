#include "check.h"

static _Bool truth(long long value) { return value; }

int main(void)
{
    CHECK_EQ(truth(256), 1);
    CHECK_EQ(truth(1LL << 40), 1);
    CHECK_EQ(truth(0), 0);

    double fraction = 0.25;
    _Bool flag = fraction;
    CHECK_EQ(flag, 1);
    CHECK_EQ(flag = -0.0, 0);
    CHECK_EQ(flag = &fraction, 1);
    CHECK_EQ(flag++, 1);
    CHECK_EQ(flag, 1);
    CHECK_EQ(--flag, 0);
    CHECK_EQ(flag--, 0);
    CHECK_EQ(flag, 1);
    CHECK_EQ(flag <<= 8, 1);
    CHECK_EQ(flag &= 2, 0);
}
