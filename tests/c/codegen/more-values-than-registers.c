// Values that outnumber the registers survive calls, divisions and shifts by a variable.
#include "check.h"

#define OPAQUE __attribute__((noinline))
#define EACH(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) \
    X(15) X(16) X(17) X(18) X(19) X(20) X(21) X(22) X(23) X(24) X(25) X(26) X(27) X(28) X(29) X(30) X(31)
enum { COUNT = 32 };

OPAQUE unsigned same(unsigned x) { return x; }

static unsigned step(unsigned value, unsigned next, int index) {
    return value * 3 + next / (value % 7 + 1) + (next << (value & 15)) + (index == 5 ? same(next) : 1);
}

OPAQUE unsigned in_variables(unsigned seed, int rounds) {
#define DECLARE(n) unsigned v##n = seed + n; double d##n = n;
    EACH(DECLARE)
    unsigned last = seed;
    while (rounds--) {
#define STEP(n) last = v##n = step(v##n, last, n); d##n += last & 255;
        EACH(STEP)
    }
#define FOLD(n) last = last * 31 + v##n + (unsigned)d##n;
    EACH(FOLD)
    return last;
}

OPAQUE unsigned in_arrays(unsigned seed, int rounds) {
    volatile unsigned v[COUNT], last = seed;
    volatile double d[COUNT];
    for (int n = 0; n < COUNT; n++) v[n] = seed + n, d[n] = n;
    while (rounds--)
        for (int n = 0; n < COUNT; n++) last = v[n] = step(v[n], last, n), d[n] += last & 255;
    for (int n = 0; n < COUNT; n++) last = last * 31 + v[n] + (unsigned)d[n];
    return last;
}

OPAQUE long nested(long x) {
#define OPEN(n) (x * 2 + n) + (
#define CLOSE(n) )
    return EACH(OPEN) same(x) / x EACH(CLOSE);
}

int main(void) {
    CHECK_EQ(in_variables(12345, 9), in_arrays(12345, 9));
    CHECK_EQ(nested(5), COUNT * 10 + COUNT * (COUNT - 1) / 2 + 1);
    return 0;
}
