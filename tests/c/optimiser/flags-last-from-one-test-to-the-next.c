// A constant that decides the next branch may also be what a later run of that branch reads.
#include "check.h"

static int steps;

__attribute__((noinline)) static int step(void) { return ++steps; }

// The arguments leave registers with values that are not zero.
#define FUNCTION(name) __attribute__((noinline)) static int name(int a, int b, int c, int d, int e, int f)

FUNCTION(tested_at_the_bottom)
{
    int done = 0, turns = 0;
    while (!done) {
        if (step() >= 5)
            done = 1;
        turns++;
    }
    return turns;
}

FUNCTION(tested_at_the_top)
{
    int state = 7, turns = 0;
    for (;;) {
        if (state != 7)
            return turns;
        if (step() >= 5)
            state = 8;
        turns++;
    }
}

FUNCTION(set_just_before_the_test)
{
    int is_on = 0, turns = 0;
    while (step() <= 9) {
        if (steps == 3)
            is_on = 1;
        if (is_on)
            turns += 2;
    }
    return turns;
}

int main(void)
{
    CHECK_EQ(tested_at_the_bottom(1, 1, 1, 1, 1, 1), 5);
    steps = 0;
    CHECK_EQ(tested_at_the_top(1, 1, 1, 1, 1, 1), 5);
    steps = 0;
    CHECK_EQ(set_just_before_the_test(1, 1, 1, 1, 1, 1), 14);
}
