// flags: -fstack-protector-all
#include "check.h"

#define APART __attribute__((noipa))

APART long triple(long n) { return 3 * n; }
APART long passes_on(long n) { return triple(n + 1); }

// Ten million frames would not fit on the stack.
APART double count_down(long n, double sum) {
    if (n) [[gnu::musttail]] return count_down(n - 1, sum + 1);
    return sum;
}

int main(void) {
    CHECK_EQ(passes_on(4), 15);
    CHECK_DOUBLE(count_down(10000000, 0), 1e7);
}
