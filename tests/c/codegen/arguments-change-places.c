// Argument registers are filled as if all at once, whatever cycles the moves form.
#include "check.h"

#define OPAQUE __attribute__((noinline))

OPAQUE long digits(long a, long b, long c, long d, long e, long f) {
    return ((((a * 10 + b) * 10 + c) * 10 + d) * 10 + e) * 10 + f;
}
OPAQUE double float_digits(double a, double b, float c, double d) {
    return ((a * 10 + b) * 10 + c) * 10 + d;
}
typedef long Six(long, long, long, long, long, long);

OPAQUE long rotate(long a, long b, long c, long d, long e, long f) { return digits(b, c, d, e, f, a); }
OPAQUE long swap_pairs(long a, long b, long c, long d, long e, long f) { return digits(b, a, d, c, f, e); }
OPAQUE long repeat(long a, long b, long c) { return digits(c, c, a, a, b, 7); }
OPAQUE long callee_in_the_way(Six *f, long a, long b) { return f(b, a, b, a, b, a) + 1; }
OPAQUE long callee_last(long a, Six *f, long b) { return f(a, b, a, b, a, b); }
OPAQUE double rotate_floats(double a, double b, float c, double d) { return float_digits(d, c, b, a); }

int main(void) {
    CHECK_EQ(rotate(1, 2, 3, 4, 5, 6), 234561);
    CHECK_EQ(swap_pairs(1, 2, 3, 4, 5, 6), 214365);
    CHECK_EQ(repeat(1, 2, 3), 331127);
    CHECK_EQ(callee_in_the_way(digits, 1, 2), 212122);
    CHECK_EQ(callee_last(1, digits, 2), 121212);
    CHECK_DOUBLE(rotate_floats(1, 2, 3, 4), 4321);
    return 0;
}
