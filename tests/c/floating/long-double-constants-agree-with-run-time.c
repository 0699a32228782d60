#include "check.h"

static const long double zero = 0.0L * -1, infinite = __builtin_infl() * -1, sum = -0.0L + 0;

int main(void)
{
    volatile long double one = 1, tenth = 0.1L;
    CHECK(__builtin_signbit(zero) && infinite < 0 && !__builtin_signbit(sum));
    CHECK(1.0L / 3 == one / 3);
    CHECK(0.1L * 0.1L == tenth * tenth);
}
