// An operation with a constant, which an instruction may hold, agrees with the same on a variable.
#include "check.h"

#define BINARY(T, op, k) CHECK_EQ((T)x op (T)(k), (T)x op (T)variable)
#define BRANCH(T, op, k) if ((T)x op (T)(k)) CHECK((T)x op (T)variable); else CHECK(!((T)x op (T)variable))
#define IN_TYPE(T, S, k)                                                                     \
    BINARY(T, +, k); BINARY(T, -, k); BINARY(T, *, k); BINARY(T, &, k); BINARY(T, ^, k);     \
    BINARY(S, <=, k); BRANCH(T, <, k); BRANCH(S, >=, k); BRANCH(T, &, k)
#define TRY(k) { variable = k; IN_TYPE(unsigned, int, k); IN_TYPE(unsigned long long, long long, k); }

static volatile long long variable;

__attribute__((noinline)) static void integers(long long x) {
    TRY(0) TRY(-1) TRY(9) TRY(4095) TRY(-4095) TRY(4096) TRY(-4097) TRY(0x8000) TRY(-0x8001)
    TRY(0xffffff) TRY(-0x1000000) TRY(0x80000000) TRY(0x80000001) TRY(0xffff1234) TRY(0x1234ffff)
    TRY(0x100000001) TRY(0x5555555555555555) TRY(0xffff0000ffff1234) TRY(0x123456789abcdef0)
    TRY(0x8000000000000000) TRY(0x7fffffffffffffff)
}

#define SHIFTED(T, op, shift, n) { volatile T part = (T)y shift n; CHECK_EQ((T)x op ((T)y shift n), (T)x op part); }
#define PRODUCT(T, op) { volatile T part = (T)y * (T)z; CHECK_EQ((T)x op (T)y * (T)z, (T)x op part); }
#define PAIRS(T, S, top)                                                                     \
    SHIFTED(T, +, <<, 3) SHIFTED(T, -, >>, top) SHIFTED(S, ^, >>, 5) SHIFTED(T, &, <<, top)  \
    SHIFTED(T, |, >>, 1) PRODUCT(T, +) PRODUCT(T, -)

// One instruction may do two operations.
__attribute__((noinline)) static void pairs(long long x, long long y, long long z) {
    PAIRS(unsigned, int, 31)
    PAIRS(unsigned long long, long long, 63)
}

#define FLOAT(T, k) { static volatile T stored = k; CHECK_DOUBLE(one * (T)k, stored); }

__attribute__((noinline)) static void floats(float one) {
    FLOAT(float, 0.0) FLOAT(float, -0.0) FLOAT(float, 0.125) FLOAT(float, -31.0) FLOAT(float, 0.1)
    FLOAT(double, -0.0) FLOAT(double, 1.9375) FLOAT(double, 32.0) FLOAT(double, 0.1) FLOAT(double, 5e-324)
}

int main(void) {
    static const long long values[] = {0, 1, -1, 4095, -4096, 0x7fffffff, -0x80000000LL, 0x123456789abcdef0};
    for (int i = 0; i < 8; i++) {
        integers(values[i]);
        pairs(values[i], values[7 - i], values[(i + 2) % 8]);
    }
    floats(1);
}
