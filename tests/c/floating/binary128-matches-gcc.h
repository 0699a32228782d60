/* Both sides compile `compute`, under different names. */
#include <fenv.h>
#include "random.h"

enum { OPERATIONS = 15 };

struct result {
    _Float128 value;
    int exceptions;
};

struct result by_peer(int, _Float128, _Float128, wide);

static _Float128 operate(int operation, _Float128 a, _Float128 b, wide n)
{
    switch (operation) {
    case 0: return a + b;
    case 1: return a - b;
    case 2: return a * b;
    case 3: return a / b;
    case 4: return (float)a;
    case 5: return (double)a;
    case 6: return (long double)a;
    case 7: return n;
    case 8: return (unsigned_wide)n;
    case 9: return (int)n;
    case 10: return -a;
    case 11: return __builtin_copysignf128(a, b);
    case 12: return (a < b) + 2 * (a <= b) + 4 * (a == b) + 8 * (a != b) + 16 * (a > b) + 32 * (a >= b) + 64 * !a;
    case 13: return a > -1e38 && a < 1e38 ? (wide)a : 0;
    default: return __builtin_fpclassify(1, 2, 3, 4, 5, a);
    }
}

static struct result compute(int operation, _Float128 a, _Float128 b, wide n)
{
    feclearexcept(FE_ALL_EXCEPT);
    volatile _Float128 value = operate(operation, a, b, n);
    int checked = operation < 10 ? FE_INEXACT | FE_OVERFLOW | FE_DIVBYZERO | FE_INVALID : 0;
    return (struct result){value, fetestexcept(checked)};
}
