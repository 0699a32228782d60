// A local object with many constants gets them from one image, and its addresses afterwards.
#include "check.h"

struct row { signed char small; short middle; float single; long long large; const char *name; };

__attribute__((noinline)) static void check(int variable)
{
    struct row rows[6] = {
        {-1, -2, 0.5f, -3, "first"}, {4, 5, 1.5f, 1LL << 40}, {6, -300, 2.5f, 7},
        {8, 9, 3.5f, 10},            {11, 12, -4.5f, 13},
    };
    unsigned short numbers[36] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 65535, 9};
    int overridden[20] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, [2] = variable, -4};
    CHECK_EQ(rows[0].small * 100 + rows[0].middle * 10 + rows[0].large, -123);
    CHECK_STR(rows[0].name, "first");
    CHECK_EQ(rows[1].large, 1LL << 40);
    CHECK_EQ(rows[2].middle, -300);
    CHECK_DOUBLE(rows[variable].single, variable == 4 ? -4.5 : 0);
    CHECK(!rows[variable].name);
    CHECK_EQ(numbers[variable], variable + 1);
    CHECK_EQ(numbers[17] + numbers[18] + numbers[19 + variable % 5], 65535 + 9);
    CHECK_EQ(overridden[2] + overridden[3], variable - 4);
    rows[5].single = numbers[5] = 99;
}

/* The literal is the same object each time, so its first value is its last one of the time before. */
static int reads_its_old_value(void)
{
    int *p = 0, turn = 0;
again:
    p = (int[]){p ? p[17] : 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17};
    p[17] += 50;
    if (!turn++)
        goto again;
    return p[0];
}

int main(void)
{
    CHECK_EQ(reads_its_old_value(), 67);
    check(4);
    check(5);
}
