#include "check.h"

static int count_in_threes(int count)
{
    int steps = 0, rounds = (count + 2) / 3;
    switch (count % 3) {
        do {
        case 0: steps++;
        case 2: steps++;
        case 1: steps++;
        } while (--rounds);
    }
    return steps;
}

static int enter_dead_branch(void)
{
    int value = 1;
    goto inside;
    if (0) {
        value = 100;
    inside:
        value += 2;
    } else {
        value = 200;
    }
    return value;
}

int main(void)
{
    for (int count = 1; count < 9; count++)
        CHECK_EQ(count_in_threes(count), count);
    CHECK_EQ(enter_dead_branch(), 3);
}
