#include <stdarg.h>
#include <stdio.h>
#include "check.h"

static char text[128];

static int format(double unused, const char *pattern, ...)
{
    va_list list, again;
    va_start(list, pattern);
    va_copy(again, list);
    int length = vsnprintf(NULL, 0, pattern, list);
    vsnprintf(text, sizeof text, pattern, again);
    va_end(again);
    va_end(list);
    return length;
}

static double next_pair(va_list *list)
{
    long long count = va_arg(*list, long long);
    return count * va_arg(*list, double);
}

static double sum_pairs(int pairs, ...)
{
    va_list list;
    va_start(list, pairs);
    double sum = 0;
    while (pairs--)
        sum += next_pair(&list);
    sum += va_arg(list, long double);
    va_end(list);
    return sum;
}

int main(void)
{
    short narrow = -2;
    CHECK_EQ(format(0, "%d %s %g %lld %c %Lg %d %d", narrow, "s", 0.5f, 1LL << 33, 'c', 2.5L, 7, 8), 29);
    CHECK_STR(text, "-2 s 0.5 8589934592 c 2.5 7 8");
    CHECK_DOUBLE(sum_pairs(9, 1LL, 1., 2LL, 2., 3LL, 3., 4LL, 4., 5LL, 5., 6LL, 6., 7LL, 7., 8LL, 8., 9LL, 9., .5L), 285.5);
}
