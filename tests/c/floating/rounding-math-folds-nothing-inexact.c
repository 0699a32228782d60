// flags: -frounding-math -lm
#include <fenv.h>
#include "check.h"

static const double third = 1.0 / 3.0;
static const float narrowed = 0.7;
static char sized[(int)2.5];

__attribute__((noinline)) static void check_upwards(void)
{
    CHECK(1.0 / 3.0 > third);
    CHECK((float)0.7 > narrowed);
}

int main(void)
{
    fesetround(FE_UPWARD);
    check_upwards();
    CHECK_EQ(sizeof sized, 2);
}
