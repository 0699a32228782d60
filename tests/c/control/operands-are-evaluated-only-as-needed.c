#include "check.h"

static int trace;
static int step(int digit, int result) { trace = trace * 10 + digit; return result; }

#define CHECK_TRACE(expression, value, digits) do { trace = 0; CHECK_EQ(expression, value); CHECK_EQ(trace, digits); } while (0)

int main(void)
{
    CHECK_TRACE(step(1, 0) && step(2, 1), 0, 1);
    CHECK_TRACE(step(1, 5) && step(2, 7), 1, 12);
    CHECK_TRACE(step(1, 5) || step(2, 0), 1, 1);
    CHECK_TRACE((step(1, 0) || step(2, 0)) && step(3, 1), 0, 12);
    CHECK_TRACE(!(step(1, 1) && step(2, 0)) ? step(3, 8) : step(4, 9), 8, 123);
    CHECK_TRACE((step(1, 1), step(2, 6)), 6, 12);
    CHECK_TRACE(step(1, 4) && 0, 0, 1);
    CHECK_TRACE(step(1, 4) * 0, 0, 1);
    CHECK_TRACE(sizeof step(1, 0), 4, 0);

    int cells[2] = {10, 20};
    CHECK_TRACE(cells[step(1, 1)] += 2, 22, 1);
    CHECK_TRACE(cells[step(1, 0)]--, 10, 1);
}
