#include <complex.h>
#include <float.h>
#include <math.h>
#include "check.h"

#define CHECK_COMPLEX(z, real, imaginary) do { CHECK_DOUBLE(__real__(z), real); CHECK_DOUBLE(__imag__(z), imaginary); } while (0)

#define CHECK_TYPE_OF(real)                                   \
    do {                                                      \
        real _Complex a = 1 + 2 * I, b = 3 - 4 * I;           \
        real two = 2, infinity = INFINITY;                    \
        CHECK_COMPLEX(a + b, 4, -2);                          \
        CHECK_COMPLEX(two - a, 1, -2);                        \
        CHECK_COMPLEX(a * b, 11, 2);                          \
        CHECK_COMPLEX(a * b / b, 1, 2);                       \
        CHECK_COMPLEX(5 * two / a, 2, -4);                    \
        CHECK_COMPLEX(-a, -1, -2);                            \
        CHECK_COMPLEX(~a, 1, -2);                             \
        CHECK_COMPLEX(a * infinity, INFINITY, INFINITY);      \
        CHECK(a != b && a == a && a && !(a - a));             \
        CHECK_COMPLEX(a / (a - a), INFINITY, INFINITY);       \
        __real__ b = infinity, __imag__ b = NAN;              \
        CHECK(isinf(__real__(a * b)));                        \
        CHECK(a / b == 0);                                    \
        b = a++;                                              \
        CHECK_COMPLEX(b, 1, 2);                               \
        a *= a;                                               \
        CHECK_COMPLEX(a, 0, 8);                               \
    } while (0)

int main(void)
{
    CHECK_TYPE_OF(float);
    CHECK_TYPE_OF(double);
    CHECK_TYPE_OF(long double);

    double complex huge = CMPLX(DBL_MAX, DBL_MAX), tiny = CMPLX(DBL_MIN / 8, DBL_MIN / 8);
    CHECK_COMPLEX(huge / huge, 1, 0);
    CHECK_COMPLEX(tiny / tiny, 1, 0);

    double *imaginary = &__imag__ tiny;
    *imaginary = 3;
    CHECK_DOUBLE(cimag(tiny), 3);

    _Complex int m = 7 + 4i, n = 2 - 1i;
    CHECK_COMPLEX(m * n, 18, 1);
    CHECK_COMPLEX(m * (2 - 2i) / (1 - 1i), 14, 8);
    CHECK_EQ((int)m, 7);
    CHECK_DOUBLE(cabs(m - 4), 5);
}
