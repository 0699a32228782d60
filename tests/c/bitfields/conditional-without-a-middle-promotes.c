#include "check.h"

struct { unsigned narrow : 5, whole : 32; unsigned long long small : 9; } fields = {.small = 3};

int main(void)
{
    CHECK_TYPE(fields.narrow ?: -2, int);
    CHECK_TYPE(fields.whole ?: -2, unsigned);
    CHECK_EQ(fields.narrow ?: -2, -2);
    CHECK_EQ((fields.small++ ?: 7) - 4 < 0, 1);
    CHECK_EQ(fields.small, 4);
}
