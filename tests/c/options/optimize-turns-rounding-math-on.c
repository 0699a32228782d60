#include <fenv.h>
#include "check.h"

__attribute__((optimize("rounding-math"), noinline)) static double by_attribute(void) { return 1.0 / 10.0; }

#pragma GCC push_options
#pragma GCC optimize("rounding-math")
__attribute__((noinline)) static double by_pragma(void) { return 1.0 / 10.0; }
#pragma GCC pop_options

__attribute__((noinline)) static double folded(void) { return 1.0 / 10.0; }

int main(void)
{
    double (*volatile functions[])(void) = {by_attribute, by_pragma, folded};
    fesetround(FE_DOWNWARD);
    CHECK(functions[0]() < 0x1.999999999999ap-4);
    CHECK(functions[1]() < 0x1.999999999999ap-4);
    CHECK(functions[2]() == 0x1.999999999999ap-4);
}
