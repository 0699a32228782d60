/* Complex products and integer powers, compiled once for each floating format that a unit needs.

   Where the textbook formula gives two NaNs, the operands are examined again, because a complex
   number with one infinite part is infinite whatever the other is (C11 G.3 and G.5.1). */

#if defined FORMAT_float
typedef float real;
#elif defined FORMAT_double
typedef double real;
#define LIMIT(name) __DBL_##name##__
#elif defined FORMAT_long_double
typedef long double real;
#define LIMIT(name) __LDBL_##name##__
#else
typedef _Float128 real;
#define LIMIT(name) __FLT128_##name##__
#endif

typedef __typeof__(__builtin_complex((real)0, (real)0)) complex;

#define ABS(x) ((x) < 0 ? -(x) : (x))
#define WITH_SIGN_OF(x, magnitude) (__builtin_signbit(x) ? -(real)(magnitude) : (real)(magnitude))
#define IS_LOST(x, y) (__builtin_isnan(x) && __builtin_isnan(y))
#define IS_INFINITE(x, y) (__builtin_isinf(x) || __builtin_isinf(y))
#define IS_FINITE(x, y) (__builtin_isfinite(x) && __builtin_isfinite(y))
#define INFINITY ((real)__builtin_inff())

/* One part of an operand, reduced to what matters for the direction of an infinite result. */
ROUTINE real NAME(direction)(real part, int operand_is_infinite) {
    if (operand_is_infinite || __builtin_isnan(part))
        return WITH_SIGN_OF(part, __builtin_isinf(part) != 0);
    return part;
}

#define REDUCE(x, y)                          \
    do {                                      \
        int is_infinite = IS_INFINITE(x, y);  \
        x = NAME(direction)(x, is_infinite);  \
        y = NAME(direction)(y, is_infinite);  \
    } while (0)

ROUTINE complex NAME(complex_multiply)(real a, real b, real c, real d) {
    real x = a * c - b * d, y = a * d + b * c;
    if (!IS_LOST(x, y))
        return __builtin_complex(x, y);
    if (IS_INFINITE(a, b) || IS_INFINITE(c, d) || IS_INFINITE(a * c, b * d) || IS_INFINITE(a * d, b * c)) {
        REDUCE(a, b);
        REDUCE(c, d);
        x = INFINITY * (a * c - b * d);
        y = INFINITY * (a * d + b * c);
    }
    return __builtin_complex(x, y);
}

#ifdef FORMAT_float
/* A double has the range for any product of floats. */
ROUTINE complex NAME(finite_quotient)(double a, double b, double c, double d) {
    double norm = c * c + d * d;
    return __builtin_complex((real)((a * c + b * d) / norm), (real)((b * c - a * d) / norm));
}
#else
/* Smith's method, which divides through by the divisor's larger part. Extreme operands are scaled
   by a power of two first, so that no intermediate result overflows or loses digits. */
ROUTINE complex NAME(finite_quotient)(real a, real b, real c, real d) {
    if (ABS(c) < ABS(d)) {
        /* Both are multiplied by -i. A recursive call would keep this out of Go assembly. */
        real old_a = a, old_c = c;
        a = b, b = -old_a, c = d, d = -old_c;
    }
    real larger = ABS(a) < ABS(b) ? ABS(b) : ABS(a), scale = 1;
    if (larger >= LIMIT(MAX) / 2 || ABS(c) >= LIMIT(MAX) / 2)
        scale = 0.5;
    else if (larger < LIMIT(MAX) * LIMIT(EPSILON) / 2 && ABS(c) < LIMIT(MAX) * LIMIT(EPSILON) / 2)
        scale = 1 / LIMIT(EPSILON);
    a *= scale, b *= scale, c *= scale, d *= scale;
    real ratio = d / c, denominator = c + d * ratio;
    if (ABS(ratio) > LIMIT(MIN))
        return __builtin_complex((a + b * ratio) / denominator, (b - a * ratio) / denominator);
    return __builtin_complex((a + d * (b / c)) / denominator, (b - d * (a / c)) / denominator);
}
#endif

ROUTINE complex NAME(complex_divide)(real a, real b, real c, real d) {
    complex quotient = NAME(finite_quotient)(a, b, c, d);
    if (!IS_LOST(__real__ quotient, __imag__ quotient))
        return quotient;
    if (c == 0 && d == 0)
        return __builtin_complex(WITH_SIGN_OF(c, INFINITY) * a, WITH_SIGN_OF(c, INFINITY) * b);
    real magnitude;
    if (IS_INFINITE(a, b) && IS_FINITE(c, d))
        magnitude = INFINITY;
    else if (IS_FINITE(a, b) && IS_INFINITE(c, d))
        magnitude = 0;
    else
        return quotient;
    REDUCE(a, b);
    REDUCE(c, d);
    return __builtin_complex(magnitude * (a * c + b * d), magnitude * (b * c - a * d));
}

ROUTINE real NAME(powi)(real base, int exponent) {
    real power = 1;
    for (unsigned rest = exponent < 0 ? -(unsigned)exponent : exponent; rest; rest >>= 1) {
        if (rest & 1)
            power *= base;
        if (rest > 1)
            base *= base;
    }
    return exponent < 0 ? 1 / power : power;
}
