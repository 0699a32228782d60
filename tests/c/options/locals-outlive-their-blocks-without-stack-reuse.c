// flags: -fstack-reuse=none -w
#include "check.h"

__attribute__((noinline)) static int *fill(int *place, int value)
{
    *place = value;
    return place;
}

static inline __attribute__((always_inline)) int *inlined(int value)
{
    int own;
    return fill(&own, value);
}

int main(void)
{
    int *first, *second, *literal, *third = inlined(3), *fourth = inlined(4);
    { int value[8]; first = fill(value, 1); }
    { literal = fill((int[8]){0}, 5); }
    { int value[8]; second = fill(value, 2); }
    int seen[] = {*first, *second, *third, *fourth, *literal};
    for (int i = 0; i < 5; i++) CHECK_EQ(seen[i], i + 1);
}
