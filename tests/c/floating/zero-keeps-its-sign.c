#include "check.h"

static double negative_zero = -0.0;

int main(void)
{
    volatile double zero = 0;
    volatile float single = 0;
    CHECK(zero == negative_zero);
    CHECK(!negative_zero);
    CHECK(1 / negative_zero < 0);
    CHECK(1 / -zero < 0);
    CHECK(1 / -single < 0);
    CHECK(1 / (0 - zero) > 0);
    CHECK(1 / (negative_zero + 0) > 0);
    CHECK(1 / (negative_zero * 1) < 0);
}
