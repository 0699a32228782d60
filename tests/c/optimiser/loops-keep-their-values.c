#include "check.h"

#define APART __attribute__((noipa))

static double stepped[8], beyond[8];

APART void float_steps(double x, int count) {
    for (int i = 0; i < count; i++) {
        double next = x + 1.0;
        stepped[i] = next;
        beyond[i] = x + 2.5;
        x = next;
    }
}

/* The phis of the header are gone by the time that the way back to it is found to be certain. */
APART int always_goes_round(int x, int limit) {
    int same = x, turns = 0, is_on = 1;
again:
    if (++turns > limit) return same + turns;
    if (turns & 1) goto again;
    same = x;
    if (is_on) goto again;
    return -1;
}

int main(void) {
    float_steps(10, 8);
    CHECK_DOUBLE(beyond[1], 13.5);
    CHECK_DOUBLE(stepped[7], 18);
    CHECK_EQ(always_goes_round(10, 5), 16);
}
