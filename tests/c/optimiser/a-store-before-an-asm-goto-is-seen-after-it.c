// targets: x86_64
#include "check.h"

__attribute__((noinline)) static int sum_of(int i, int j, int value, int turns)
{
    short cells[16] = {0}, *cell = cells + i;
    int sum = 0;
    cells[j] = 1;
    for (int turn = 0; turn < turns; turn++) {
        sum += *cell;
        *cell = value + sum;
        asm goto("test %0, %0; jnz %l1" : : "r"(turn & 1) : "cc" : next);
        *cell = turn + 1;
    next:;
    }
    return sum + cells[j];
}

int main(void)
{
    volatile int i = 1, j = 2, value = 40000, turns = 4;
    CHECK_EQ(sum_of(i, j, value, turns), 1 + (short)40001 + 3 + 1);
}
