// flags: -frounding-math -fsignaling-nans -lm
#include <math.h>
#include "exceptions.h"

static const double exact = sqrt(2.25);

static __attribute__((noinline)) double in_mode(int mode, int which)
{
    fesetround(mode);
    volatile double value = which ? (float)2147483647 : sqrtf(7);
    fesetround(FE_TONEAREST);
    return value;
}

int main(void)
{
    CHECK_DOUBLE(exact, 1.5);
    CHECK(in_mode(FE_DOWNWARD, 0) < in_mode(FE_UPWARD, 0));
    CHECK_DOUBLE(in_mode(FE_DOWNWARD, 1), 2147483520);
    CHECK_RAISES(__builtin_nans("") == 0, FE_INVALID);
}
