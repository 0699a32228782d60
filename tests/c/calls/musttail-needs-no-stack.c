// Ten million frames would not fit on the stack.
#include "check.h"

#define DEPTH 10000000
#define APART __attribute__((noinline))

typedef struct { char letters[3]; } Odd;
typedef struct { long words[5]; } Large;

APART static signed char is_odd(long n);
APART static signed char is_even(long n) {
    if (n == 0) return -1;
    __attribute__((musttail)) return is_odd(n - 1);
}
APART static signed char is_odd(long n) {
    if (n == 0) return 0;
    [[clang::musttail]] return is_even(n - 1);
}

APART static Odd odd(long n) {
    if (n) [[gnu::musttail]] return odd(n - 1);
    return (Odd){"ab"};
}

APART static Large large(long n) {
    if (n) [[gnu::musttail]] return large(n - 1);
    return (Large){{1, 2, 3, 4, 5}};
}

APART static long swapped(long n, Large a, Large b) {
    if (n) [[gnu::musttail]] return swapped(n - 1, b, a);
    return a.words[0] * 10 + b.words[4];
}

static long steps;
static void step(long n), (*volatile next)(long) = step;
static inline __attribute__((always_inline)) void dispatch(long n) { [[gnu::musttail]] return next(n); }
static void step(long n) {
    long local[2] = {n, 1};
    steps += local[n >= 0];
    if (n > 1) [[gnu::musttail]] return dispatch(n - 1);
}

int main(void) {
    CHECK_EQ(is_even(DEPTH), -1);
    CHECK_STR(odd(DEPTH).letters, "ab");
    CHECK_EQ(large(DEPTH).words[4], 5);
    CHECK_EQ(swapped(DEPTH / 10 + 1, large(0), (Large){{6, 7, 8, 9, 10}}), 65);
    dispatch(DEPTH);
    CHECK_EQ(steps, DEPTH);
}
