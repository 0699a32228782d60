// Dividing by a constant gives what the divide instruction gives, around every edge.
#include "check.h"

#define DIVISORS(X, type) X(type, 1) X(type, 2) X(type, 3) X(type, 5) X(type, 6) X(type, 7) X(type, 10) \
    X(type, 14) X(type, 64) X(type, 641) X(type, 65521) X(type, 1000000007) X(type, 0x40000000) \
    X(type, 0x7fffffff) X(type, 0x7fffffffffffffffLL) X(type, 0x100000001LL) X(type, -3) X(type, -8)

#define CHECK_DIVISOR(type, divisor)                                          \
    if ((type)divisor != (type)-1) {                                          \
        volatile type unknown = (type)divisor;                                \
        type near = (type)((unsigned long long)(n / unknown) * unknown - 1);  \
        CHECK_EQ(n / (type)divisor, n / unknown);                             \
        CHECK_EQ(n % (type)divisor, n % unknown);                             \
        CHECK_EQ(near / (type)divisor, near / unknown);                       \
        CHECK_EQ((n & 0xffff) / (type)divisor, (n & 0xffff) / unknown);       \
    }
#define CHECKER(name, type) static void name(type n) { DIVISORS(CHECK_DIVISOR, type) }

CHECKER(check_int, int)
CHECKER(check_unsigned, unsigned)
CHECKER(check_long, long long)
CHECKER(check_unsigned_long, unsigned long long)

static void check(unsigned long long n) {
    check_int((int)n);
    check_unsigned((unsigned)n);
    check_long((long long)n);
    check_unsigned_long(n);
}

int main(void) {
    unsigned long long state = 1;
    for (int bit = 0; bit < 64; bit++)
        for (int step = -2; step <= 2; step++) {
            check((1ULL << bit) + step);
            check(-(1ULL << bit) + step);
            check(state = state * 6364136223846793005ULL + 1442695040888963407ULL);
        }
    return 0;
}
