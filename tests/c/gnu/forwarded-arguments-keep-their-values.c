#include <stdarg.h>
#include "check.h"

struct big { long of[5]; } big = {{1000}};

static __attribute__((noinline)) long add(int unused, ...)
{
    va_list list;
    va_start(list, unused);
    long sum = va_arg(list, int);
    sum += va_arg(list, long long);
    sum += va_arg(list, double);
    sum += va_arg(list, struct big).of[0];
    va_end(list);
    return sum;
}

static inline __attribute__((always_inline)) long repeat(int times, ...)
{
    long sum = 0;
    while (times--)
        sum += add(0, __builtin_va_arg_pack());
    return sum;
}

int main(int one, char **arguments)
{
    CHECK_EQ(repeat(3, one + 1, one * 30LL, one * 400.0, big), 3 * 1432);
}
