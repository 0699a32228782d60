#include <math.h>
#include <string.h>

#include "check.h"

static int order = __builtin_strcmp("ab", "b") < 0, prefix = strncmp("abc", "abd", 2);
static int bytes = memcmp("a\0b", "a\0a", 3) > 0, length = strlen("abc" + 1);
static const char *base = __builtin_strrchr("a/b/c.c", '/') + 1;
static double root = sqrt(2), below = floor(-2.5), nearest = round(2.5), eighth = ldexp(1, -3);
static float above = ceilf(1.25f);
static _Complex double quotient = 1e300 / (1e300 + 1e300i);

int main(int count, char **words)
{
    static int unknown = __builtin_constant_p(count) ? 1 : -1;
    CHECK(order && !prefix && bytes);
    CHECK_EQ(length, 2);
    CHECK_STR(base, "c.c");
    CHECK_DOUBLE(root, 0x1.6a09e667f3bcdp0);
    CHECK_DOUBLE(below, -3);
    CHECK_DOUBLE(nearest, 3);
    CHECK_DOUBLE(eighth, 0.125);
    CHECK_DOUBLE(above, 2);
    CHECK_DOUBLE(__imag__ quotient, -0.5);
    CHECK_EQ(unknown, -1);
    CHECK_EQ(__builtin_choose_expr(!__builtin_constant_p(count), 3, 4), 3);
    CHECK(strchr("abc", 'x') == 0);
}
