/* Division, overflow checks and floating conversions for integers of two words. */

enum { HALF_BITS = WORD_BITS / 2 };

/* Divides high:low by a larger divisor. Where no instruction does, it takes two digits of half a word
   (Knuth, algorithm 4.3.1 D). */
ROUTINE word __rcc_divide_by_word(word high, word low, word divisor) {
#ifdef __x86_64__
    __asm__("div{q} %2" : "+a"(low), "+d"(high) : "r"(divisor));
    return low;
#else
    int shift = __builtin_clzl(divisor);
    word rest = HIGH_WORD(((wide)high << WORD_BITS | low) << shift);
    word quotient = 0;
    low <<= shift;
    divisor <<= shift;
    for (int step = 0; step < 2; step++, low <<= HALF_BITS) {
        wide dividend = (wide)rest << HALF_BITS | low >> HALF_BITS;
        /* The divisor's leading digit gives an estimate that is at most two too large. */
        word digit = rest / (divisor >> HALF_BITS);
        while ((wide)digit * divisor > dividend)
            digit--;
        rest = (word)dividend - digit * divisor;
        quotient = quotient << HALF_BITS | digit;
    }
    return quotient;
#endif
}

ROUTINE wide __rcc_divide_unsigned(wide dividend, wide divisor) {
    word high = HIGH_WORD(dividend), low = dividend;
    if (!HIGH_WORD(divisor)) {
        word small = divisor;
        if (!high)
            return low / small;
        if (high < small)
            return __rcc_divide_by_word(high, low, small);
        return (wide)(high / small) << WORD_BITS | __rcc_divide_by_word(high % small, low, small);
    }
    /* Dropping the divisor's low bits makes the quotient at most one too large. Halving the
       dividend first keeps its high word below what remains of the divisor. */
    int dropped = BIT_LENGTH(divisor) - WORD_BITS;
    word quotient = __rcc_divide_by_word(high >> 1, dividend >> 1, divisor >> dropped) >> (dropped - 1);
    quotient -= quotient != 0;
    return quotient + (dividend - quotient * divisor >= divisor);
}

ROUTINE wide __rcc_remainder_unsigned(wide dividend, wide divisor) {
    return dividend - __rcc_divide_unsigned(dividend, divisor) * divisor;
}

ROUTINE signed_wide __rcc_divide(signed_wide dividend, signed_wide divisor) {
    wide quotient = __rcc_divide_unsigned(MAGNITUDE(dividend), MAGNITUDE(divisor));
    return (dividend ^ divisor) < 0 ? -quotient : quotient;
}

ROUTINE signed_wide __rcc_remainder(signed_wide dividend, signed_wide divisor) {
    wide remainder = __rcc_remainder_unsigned(MAGNITUDE(dividend), MAGNITUDE(divisor));
    return dividend < 0 ? -remainder : remainder;
}

/* Whether a number, given by its sign and magnitude, lies outside an integer type. */
ROUTINE int __rcc_is_outside(int negative, wide magnitude, int bits, int is_signed) {
    wide largest = (wide)-1 >> (WIDE_BITS - bits) >> is_signed;
    return magnitude > (!negative ? largest : is_signed ? largest + 1 : 0);
}

ROUTINE int __rcc_sum_is_outside(int a_negative, wide a, int b_negative, wide b, int bits, int is_signed) {
    if (a_negative == b_negative)
        return a + b < a || __rcc_is_outside(a_negative, a + b, bits, is_signed);
    return __rcc_is_outside(a > b ? a_negative : b_negative, a > b ? a - b : b - a, bits, is_signed);
}

#define OVERFLOW_CHECK(name, verdict)                                                         \
    ROUTINE int name(wide a, int a_signed, wide b, int b_signed, int bits, int is_signed) {   \
        int a_negative = a_signed && (signed_wide)a < 0;                                      \
        int b_negative = b_signed && (signed_wide)b < 0;                                      \
        a = a_negative ? -a : a;                                                              \
        b = b_negative ? -b : b;                                                              \
        return verdict;                                                                       \
    }

OVERFLOW_CHECK(__rcc_add_overflows, __rcc_sum_is_outside(a_negative, a, b_negative, b, bits, is_signed))
OVERFLOW_CHECK(__rcc_subtract_overflows, __rcc_sum_is_outside(a_negative, a, !b_negative, b, bits, is_signed))
OVERFLOW_CHECK(__rcc_multiply_overflows,
               ((HIGH_WORD(a | b) && a && b > __rcc_divide_unsigned(-1, a))
                || __rcc_is_outside(a_negative != b_negative, a * b, bits, is_signed)))

/* An integer becomes a float by one addition of two exact terms, so it is rounded once, in the
   current mode. Where the terms would need more digits than the type has, the low bits are first
   replaced by one that says whether any was set. `sign` is 1 or -1. */
#define CONVERSIONS(name, type, digits)                                                       \
    ROUTINE type __rcc_magnitude_to_##name(wide value, type sign) {                           \
        enum { PART = digits < WORD_BITS ? digits : WORD_BITS };                              \
        int excess = value ? BIT_LENGTH(value) - 2 * PART : 0;                                \
        if (excess > 0)                                                                       \
            value = value >> excess | (value << (WIDE_BITS - excess) != 0);                   \
        type upper = (type)(word)(value >> PART) * ((word)1 << (PART - 1)) * 2;               \
        type lower = (word)value & (word)-1 >> (WORD_BITS - PART);                            \
        type result = sign * upper + sign * lower;                                            \
        for (; excess > 0; excess -= 16)                                                      \
            result *= 1 << (excess < 16 ? excess : 16);                                       \
        return result;                                                                        \
    }                                                                                         \
    ROUTINE type __rcc_unsigned_to_##name(wide value) {                                       \
        return __rcc_magnitude_to_##name(value, 1);                                           \
    }                                                                                         \
    ROUTINE type __rcc_signed_to_##name(signed_wide value) {                                  \
        return __rcc_magnitude_to_##name(MAGNITUDE(value), value < 0 ? -1 : 1);               \
    }                                                                                         \
    ROUTINE wide __rcc_##name##_to_integer(type value) {                                      \
        const type base = (type)((word)1 << (WORD_BITS - 1)) * 2;                             \
        type magnitude = value < 0 ? -value : value;                                          \
        word high = magnitude < base ? 0 : magnitude / base;                                  \
        wide result = (wide)high << WORD_BITS | (word)(magnitude - high * base);              \
        return value < 0 ? -result : result;                                                  \
    }

CONVERSIONS(float, float, __FLT_MANT_DIG__)
CONVERSIONS(double, double, __DBL_MANT_DIG__)
#ifdef __x86_64__
CONVERSIONS(long_double, long double, __LDBL_MANT_DIG__)
#endif

#if __LDBL_MANT_DIG__ == 106
/* A double-double, rounded towards zero. */
ROUTINE double __rcc_long_double_to_chopped(long double value) {
    union { long double whole; double part[2]; wide bits; } x = {value};
    x.bits -= __builtin_isfinite(x.part[0]) && x.part[1] != 0 && (x.part[0] < 0) != (x.part[1] < 0);
    return x.part[0];
}
#endif
