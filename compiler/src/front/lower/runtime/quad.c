/* IEEE 754 binary128 in software.

   Every operation takes its operands apart, computes an exact result or one with a sticky lowest
   bit, and packs it. Packing follows the processor's rounding mode and raises its exceptions, both
   through arithmetic on doubles. */

typedef _Float128 quad;

enum kind { ZERO, FINITE, INFINITE, QUIET_NAN, SIGNALING_NAN };

/* A finite number is significand * 2^(exponent - TOP), with bit TOP of the significand set. A NaN
   has its payload just below that bit. */
struct number { enum kind kind; int negative, exponent; wide significand; };
enum { TOP = WIDE_BITS - 2 };

/* The widths of a format's fields. The x87's explicit integer bit is not counted. */
struct format { int exponent_bits, fraction_bits; };
#define SINGLE ((struct format){8, 23})
#define DOUBLE ((struct format){11, 52})
#define X87 ((struct format){15, 63})
#define QUAD ((struct format){15, 112})

#define BIT(n) ((wide)1 << (n))
#define IS_NAN(x) ((x).kind >= QUIET_NAN)
#define RAISE(left, op, right) do { volatile double x = (left); x = x op (right); } while (0)

union bits { wide bits; quad quad; long double long_double; double double_; float float_; };
#define BITS(member, value) ({ union bits u = {0}; u.member = (value); u.bits; })
#define FROM_BITS(member, value) ((union bits){value}.member)

ROUTINE wide __rcc_shift_sticky(wide value, int count) {
    if (count >= WIDE_BITS)
        return value != 0;
    return value >> count | ((value & (BIT(count) - 1)) != 0);
}

/* The number significand * 2^(exponent - TOP), for any significand. */
ROUTINE struct number __rcc_normalize(int negative, int exponent, wide significand) {
    if (!significand)
        return (struct number){ZERO, negative};
    int excess = BIT_LENGTH(significand) - 1 - TOP;
    significand = excess > 0 ? __rcc_shift_sticky(significand, excess) : significand << -excess;
    return (struct number){FINITE, negative, exponent + excess, significand};
}

ROUTINE struct number __rcc_unpack(wide bits, struct format format) {
    int all_ones = (1 << format.exponent_bits) - 1, bias = all_ones / 2;
    int negative = bits >> (format.exponent_bits + format.fraction_bits) & 1;
    int exponent = bits >> format.fraction_bits & all_ones;
    wide fraction = (bits & (BIT(format.fraction_bits) - 1)) << (TOP - format.fraction_bits);
    if (exponent == all_ones)
        return (struct number){!fraction ? INFINITE : fraction & BIT(TOP - 1) ? QUIET_NAN : SIGNALING_NAN,
                               negative, 0, fraction};
    if (exponent == 0)
        return __rcc_normalize(negative, 1 - bias, fraction);
    return (struct number){FINITE, negative, exponent - bias, BIT(TOP) | fraction};
}

/* Whether the current mode rounds a magnitude up, given its last kept bit and, below that, the
   first bit that is lost and a sticky one. A double with the same three bits shows it. */
ROUTINE int __rcc_rounds_up(int negative, int last_bits) {
    double sign = negative ? -1 : 1;
    volatile double kept = sign * (0x1p52 + (last_bits >> 2)), lost = sign * (last_bits & 3) / 4;
    return kept + lost != kept;
}

/* The exponent and fraction fields of a finite number's magnitude. */
ROUTINE wide __rcc_round(struct number x, struct format format) {
    int all_ones = (1 << format.exponent_bits) - 1, biased = x.exponent + all_ones / 2;
    wide infinity = (wide)all_ones << format.fraction_bits;
    if (biased < all_ones) {
        int too_small = biased < 1 ? 1 - biased : 0;
        wide guarded = __rcc_shift_sticky(x.significand, TOP - format.fraction_bits - 2 + too_small);
        /* The leading bit adds one to the exponent field, as a carry from rounding does. */
        wide bits = ((wide)(biased + too_small - 1) << format.fraction_bits) + (guarded >> 2);
        if (guarded & 3) {
            bits += __rcc_rounds_up(x.negative, guarded & 7);
            if (too_small)
                RAISE(0x1p-1000, *, 0x1p-1000);
        }
        if (bits < infinity)
            return bits;
    }
    RAISE(0x1p1000, *, 0x1p1000);
    return infinity - !__rcc_rounds_up(x.negative, 3);
}

ROUTINE wide __rcc_pack(struct number x, struct format format) {
    wide sign = (wide)x.negative << (format.exponent_bits + format.fraction_bits);
    wide infinity = (BIT(format.exponent_bits) - 1) << format.fraction_bits;
    if (x.kind == SIGNALING_NAN)
        RAISE(0, /, 0.0);
    if (IS_NAN(x))
        return sign | infinity | (x.significand | BIT(TOP - 1)) >> (TOP - format.fraction_bits);
    return sign | (x.kind == ZERO ? 0 : x.kind == INFINITE ? infinity : __rcc_round(x, format));
}

#define UNPACK(value) __rcc_unpack(BITS(quad, value), QUAD)
#define PACK(...) FROM_BITS(quad, __rcc_pack(__VA_ARGS__, QUAD))

/* The NaN that the processor makes of an invalid operation. */
ROUTINE quad __rcc_quad_invalid(void) {
    volatile double zero = 0;
    return PACK(__rcc_unpack(BITS(double_, zero / zero), DOUBLE));
}

ROUTINE quad __rcc_quad_propagate(struct number a, struct number b) {
    return PACK(a.kind >= b.kind ? a : b);
}

ROUTINE quad __rcc_quad_sum(struct number a, struct number b) {
    if (IS_NAN(a) || IS_NAN(b))
        return __rcc_quad_propagate(a, b);
    if (a.kind == INFINITE && b.kind == INFINITE && a.negative != b.negative)
        return __rcc_quad_invalid();
    if (a.kind != b.kind)
        return PACK(a.kind > b.kind ? a : b);
    if (a.kind == INFINITE)
        return PACK(a);
    if (b.exponent > a.exponent || (b.exponent == a.exponent && b.significand > a.significand)) {
        struct number larger = b;
        b = a;
        a = larger;
    }
    wide aligned = __rcc_shift_sticky(b.significand, a.exponent - b.exponent);
    if (a.negative == b.negative)
        return PACK(__rcc_normalize(a.negative, a.exponent, a.significand + aligned));
    if (a.significand != aligned)
        return PACK(__rcc_normalize(a.negative, a.exponent, a.significand - aligned));
    /* The sign of an exact zero depends on the rounding mode. */
    volatile double one = 1;
    return PACK((struct number){ZERO, __builtin_signbit(one - one) != 0});
}

ROUTINE quad __rcc_quad_add(quad left, quad right) {
    return __rcc_quad_sum(UNPACK(left), UNPACK(right));
}

ROUTINE quad __rcc_quad_subtract(quad left, quad right) {
    struct number b = UNPACK(right);
    b.negative ^= !IS_NAN(b);
    return __rcc_quad_sum(UNPACK(left), b);
}

ROUTINE quad __rcc_quad_multiply(quad left, quad right) {
    struct number a = UNPACK(left), b = UNPACK(right);
    int negative = a.negative != b.negative;
    if (IS_NAN(a) || IS_NAN(b))
        return __rcc_quad_propagate(a, b);
    if (a.kind == INFINITE || b.kind == INFINITE)
        return a.kind == ZERO || b.kind == ZERO ? __rcc_quad_invalid() : PACK((struct number){INFINITE, negative});
    word a_high = HIGH_WORD(a.significand), a_low = a.significand;
    word b_high = HIGH_WORD(b.significand), b_low = b.significand;
    wide low = (wide)a_low * b_low;
    wide middle = (wide)a_high * b_low + (wide)a_low * b_high + HIGH_WORD(low);
    wide high = (wide)a_high * b_high + HIGH_WORD(middle);
    int sticky = (word)middle || (word)low;
    return PACK(__rcc_normalize(negative, a.exponent + b.exponent + WIDE_BITS - TOP, high | sticky));
}

ROUTINE quad __rcc_quad_divide(quad left, quad right) {
    struct number a = UNPACK(left), b = UNPACK(right);
    int negative = a.negative != b.negative;
    if (IS_NAN(a) || IS_NAN(b))
        return __rcc_quad_propagate(a, b);
    if (a.kind == b.kind && a.kind != FINITE)
        return __rcc_quad_invalid();
    if (a.kind == FINITE && b.kind == ZERO)
        RAISE(1, /, 0.0);
    if (a.kind != FINITE || b.kind != FINITE)
        return PACK((struct number){a.kind > b.kind ? INFINITE : ZERO, negative});
    wide quotient = 0, rest = a.significand;
    for (int bit = 0; bit <= TOP; bit++, rest <<= 1) {
        int fits = rest >= b.significand;
        rest -= b.significand & -(wide)fits;
        quotient = quotient << 1 | fits;
    }
    return PACK(__rcc_normalize(negative, a.exponent - b.exponent, quotient | (rest != 0)));
}

/* `signals` makes a quiet NaN as invalid as a signaling one. */
ROUTINE int __rcc_quad_order(quad left, quad right, int signals) {
    enum { UNORDERED = 0, LESS = 1, EQUAL = 2, GREATER = 4 };
    const wide sign = BIT(WIDE_BITS - 1), infinity = (wide)0x7fff << 112;
    wide a = BITS(quad, left), b = BITS(quad, right);
    if ((a & ~sign) > infinity || (b & ~sign) > infinity) {
        if (signals || UNPACK(left).kind == SIGNALING_NAN || UNPACK(right).kind == SIGNALING_NAN)
            RAISE(0, /, 0.0);
        return UNORDERED;
    }
    signed_wide x = a & sign ? sign - a : a, y = b & sign ? sign - b : b;
    return x < y ? LESS : x > y ? GREATER : EQUAL;
}

ROUTINE quad __rcc_unsigned_to_quad(wide value) {
    return PACK(__rcc_normalize(0, TOP, value));
}

ROUTINE quad __rcc_signed_to_quad(signed_wide value) {
    return PACK(__rcc_normalize(value < 0, TOP, MAGNITUDE(value)));
}

/* Truncates to an integer of `bits` bits. What that cannot hold is invalid, and gives the nearest. */
ROUTINE wide __rcc_quad_to_integer(quad value, int bits, int is_signed) {
    struct number x = UNPACK(value);
    wide largest = (wide)-1 >> (WIDE_BITS - bits) >> is_signed;
    wide limit = !x.negative ? largest : is_signed ? largest + 1 : 0, magnitude = 0, lost = x.significand;
    int is_invalid = x.kind > FINITE || x.exponent >= WIDE_BITS;
    if (!is_invalid && x.exponent >= 0) {
        magnitude = x.significand << 1 >> (WIDE_BITS - 1 - x.exponent);
        lost = x.significand << 2 << x.exponent;
    }
    if (is_invalid || magnitude > limit) {
        RAISE(0, /, 0.0);
        magnitude = limit;
    } else if (lost) {
        RAISE(1, /, 3.0);
    }
    return x.negative ? -magnitude : magnitude;
}

ROUTINE quad __rcc_double_to_quad(double value) {
    return PACK(__rcc_unpack(BITS(double_, value), DOUBLE));
}

ROUTINE double __rcc_quad_to_double(quad value) {
    return FROM_BITS(double_, __rcc_pack(UNPACK(value), DOUBLE));
}

ROUTINE float __rcc_quad_to_float(quad value) {
    return FROM_BITS(float_, __rcc_pack(UNPACK(value), SINGLE));
}

#ifdef __x86_64__
ROUTINE quad __rcc_long_double_to_quad(long double value) {
    wide bits = BITS(long_double, value);
    return PACK(__rcc_unpack(bits >> 64 << 63 | (bits & (BIT(63) - 1)), X87));
}

ROUTINE long double __rcc_quad_to_long_double(quad value) {
    wide bits = __rcc_pack(UNPACK(value), X87);
    int integer_bit = (bits >> 63 & 0x7fff) != 0;
    return FROM_BITS(long_double, bits >> 63 << 64 | (wide)integer_bit << 63 | (bits & (BIT(63) - 1)));
}
#endif
