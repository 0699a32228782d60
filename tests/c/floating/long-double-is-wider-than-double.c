#include "check.h"

int snprintf(char *, __SIZE_TYPE__, const char *, ...);

static long double table[] = {1.5L, -0x1p-60L, 1 + 0x1p-60L};

static long double blend(int weight, long double a, double b, long double c) { return weight * a + b - c; }
static long double halve(long double value, int times) { return times ? halve(value, times - 1) / 2 : value; }

int main(void)
{
    CHECK(table[2] != 1);
    CHECK(table[2] + table[1] == 1);
    CHECK_DOUBLE(table[2], 1);
    CHECK(table[1] < table[2] && table[2] < table[0]);
    CHECK_DOUBLE(blend(4, table[0], 0.25, 2), 4.25);
    CHECK(halve(-1, 60) == table[1]);

    long double value = 3;
    CHECK_DOUBLE(value++, 3);
    CHECK_DOUBLE(value /= 8, 0.5);
    CHECK_DOUBLE(1 - value * (value - (2 / value - (value + (value - 1)))), 2.75);

    /* Results that nothing uses must not pile up in the x87's eight registers. */
    for (int i = 0; i < 20; i++)
        (void)(halve(value, 1), value + i);
    char text[32];
    snprintf(text, sizeof text, "%d %.19Lf %g", 1, table[2] * (value + value), 2.0);
    CHECK_STR(text, "1 1.0000000000000000009 2");
}
