#include <stdarg.h>
#include "aggregates-of-every-class.h"
#include "check.h"

#define DEFINE(name, members, value, test)                                                         \
    struct name echo_##name(struct name v)                                                         \
    {                                                                                              \
        CHECK(test);                                                                               \
        return v;                                                                                  \
    }                                                                                              \
    void crowded_##name(int a, int b, int c, int d, int e, double f, double g, double h, double i, \
                        double j, double k, double l, struct name v, int m, double n)              \
    {                                                                                              \
        CHECK(test);                                                                               \
        CHECK(a == 1 && e == 5 && f == 6 && l == 12 && m == 13 && n == 14);                        \
    }                                                                                              \
    void variadic_##name(int count, ...)                                                           \
    {                                                                                              \
        va_list list;                                                                              \
        va_start(list, count);                                                                     \
        while (count--) {                                                                          \
            struct name v = va_arg(list, struct name);                                             \
            CHECK(test);                                                                           \
        }                                                                                          \
        CHECK_EQ(va_arg(list, int), 77);                                                           \
        va_end(list);                                                                              \
    }

SHAPES(DEFINE)
