/* The idioms that selectors turn into special instructions, each compiled as asked and unoptimised.
   FEATURES is the attributes of the first. */
#include "check.h"
#include "random.h"

#define BITS (8 * (int)sizeof(U))
#define N (b & (BITS - 1))
#define BRANCH(test) ({ U r = c; if (test) r = opaque(a); r; })
#define TESTS(X, name, test) X(name##_boolean, test) X(name##_choice, (test) ? c : a) X(name##_branch, BRANCH(test))
#define PRODUCTS(X, k) X(times_##k, a * k) X(times_##k##_kept, a * k ^ a) X(times_##k##_later, c + b * k)
#define CASES(X)                                                                                   \
    TESTS(X, mask, (a & b) == 0) TESTS(X, low_mask, (a & 0x84) != 0)                               \
    TESTS(X, top_bit, (a & (U)1 << (BITS - 2)) != 0) TESTS(X, wide_mask, (a & (U)0xf0f000000001) == 0) \
    TESTS(X, shifted_bit, (a >> N & 1) != 0) TESTS(X, shifted_one, (a & (U)1 << N) == 0)           \
    TESTS(X, byte, (unsigned char)a > 200) TESTS(X, signed_byte, (signed char)a < -3)              \
    TESTS(X, byte_as_unsigned, (unsigned)(signed char)a < 100) TESTS(X, half, (unsigned short)a == 0xffff) \
    TESTS(X, loaded_byte, *(unsigned char *)p >= 128) TESTS(X, loaded_half, *(short *)p <= -2)     \
    TESTS(X, loaded_mask, (*p & 0xff00) != 0) TESTS(X, loaded_half_mask, (*(short *)p & 0x8001) == 0) \
    TESTS(X, loaded_sign_mask, (*(signed char *)p & 0x100) != 0) TESTS(X, loaded, *p < b)          \
    TESTS(X, sum_zero, (a += b) == 0) TESTS(X, sum_negative, (S)(a += b) < 0)                      \
    TESTS(X, sum_positive, (S)(a += b) > 0) TESTS(X, carried, (a += b) < b)                        \
    TESTS(X, doubled, (c = a, a += a) < c) TESTS(X, or_positive, (S)(a |= b) > 0)                  \
    TESTS(X, and_negative, (S)(a &= -8) <= 0) TESTS(X, borrowed, (c = a - b, a < b))               \
    TESTS(X, difference_less, (a -= b, (S)a < (S)b)) TESTS(X, float_less, x < y)                   \
    TESTS(X, float_equal, x == y) TESTS(X, float_differs, x != y) TESTS(X, float_not_above, !(x > y)) \
    X(two_choices, (a < b ? c : a) ^ (a < b ? b : c) * 3) X(three_ways, (a > b) - (a < b))         \
    X(choice_of_load, ({ U v = *p; a < b ? v : c; })) X(float_choice, (a < b ? x : y) > 1)          \
    X(constant_choices, (a < b ? 1 : c) + (a < c ? (U)-1 : b) + (b < c ? 0 : a))                   \
    X(least, (x < y ? x : y) > 1) X(greatest, (x > y ? x : y) < 1)                                 \
    X(all_if_below, -(U)(a < b)) X(all_if_not_below, -(U)(a >= b)) X(all_if_zero, -(U)(a == 0))    \
    X(plus_above, c + (a > b)) X(minus_not_above, c - (a <= b)) X(plus_nonzero, (a != 0) + c)      \
    X(minus_below, a - (a < 7)) X(and_not, ~a & b) X(lowest_cleared, (a - 1) & a)                  \
    X(bit_set, a | (U)1 << N) X(bit_flipped, (U)1 << N ^ a) X(left, a << N) X(right, (S)a >> N)    \
    X(by_itself, b >> N) X(rotated_left, a << N | a >> (-b & (BITS - 1)))                          \
    X(rotated_right, a >> 7 | a << (BITS - 7)) X(funnel, (a >> 9 | b << (BITS - 9)) + c)           \
    X(swapped_half, __builtin_bswap16(a)) X(highest_bit, 31 - __builtin_clz(a | 1))                \
    X(leading_zeros, __builtin_clzll(a | 1)) X(field, a >> 5 & 0x3f) X(top_field, (S)a >> (BITS - 3) & 0xf) \
    X(placed_field, (a & 0xfff) << (BITS - 8)) X(signed_field, (S)(a << 9) >> 13)                  \
    X(raised_field, a << 13 >> 9) X(extended_sum, a + (signed char)b - (unsigned short)c)          \
    X(extended_shift, ((long long)(int)a << 5) + ((0ull + (unsigned)b) << 32))                     \
    X(extended_product, (long long)(int)a * 1000 ^ (unsigned)b * 2000000011ull)                    \
    X(from_constant, 1000 - a) X(swapped_load, __builtin_bswap32(*(unsigned *)p))                  \
    X(swapped_store, (((unsigned *)p)[1] = __builtin_bswap32(a), 0))                               \
    X(indexed, p[(int)(a & 1)] + p[(unsigned)b % 2]) X(neighbours, ({ U u = p[1], v = p[0]; p[0] = u; p[1] = v; u - v; })) \
    X(quotient_first, ({ b |= 1; U q = a / b, r = a % b; q * 3 + r; }))                            \
    X(remainder_first, ({ S d = (b & 0xffff) + 1, r = (S)a % d, q = (S)a / d; (U)q * 3 + r; }))    \
    X(updated_from_right, (*p = a + *p, 0)) X(reversed_update, (*p = a - *p, 0))                   \
    X(shifted_in_memory, (*p >>= 3, p[1] <<= 2, 0)) X(byte_shifted, (*(signed char *)p >>= 1, 0))  \
    X(negated_in_memory, (*p = -*p, *(char *)p = ~*(char *)p, 0))                                  \
    X(wide_sum, (((unsigned_wide)a << BITS % WIDE_BITS | b) + ((unsigned_wide)c << 17)) >> 23)     \
    X(wide_product, ({ unsigned_wide w = (unsigned_wide)a * b; (U)w ^ (U)(w >> WIDE_BITS / 2); })) \
    PRODUCTS(X, 6) PRODUCTS(X, 7) PRODUCTS(X, 11) PRODUCTS(X, 17) PRODUCTS(X, 25) PRODUCTS(X, 31)  \
    PRODUCTS(X, 40) PRODUCTS(X, 73) PRODUCTS(X, 100)

#define PARAMETERS U a, U b, U c, U *p, double x, double y
#define DEFINE(name, expression)                                                                   \
    __attribute__((noinline, FEATURES)) static U OF_TYPE(name)(PARAMETERS) { return expression; }  \
    __attribute__((noinline, optimize("O0"))) static U OF_TYPE(name##_plain)(PARAMETERS) { return expression; }
#define COMPARE(name, expression)                                                                  \
    for (int i = 0; i < 300; i++) {                                                                \
        U a = operand(), b = i % 5 ? operand() : i % 2 ? a : -a, c = operand();                    \
        U ours[2] = {operand(), operand()}, plain[2] = {ours[0], ours[1]};                         \
        double x = floats[random_below(5)], y = floats[random_below(5)];                           \
        if (OF_TYPE(name)(a, b, c, ours, x, y) != OF_TYPE(name##_plain)(a, b, c, plain, x, y)      \
            || ours[0] != plain[0] || ours[1] != plain[1])                                         \
            CHECK_FAIL(#name " of %d bits differs for %llx, %llx", BITS, 0ull + a, 0ull + b);      \
    }

static const double floats[] = {0.0, -0.0, 1.5, -2.0, __builtin_nan("")};

__attribute__((noinline)) static unsigned long long opaque(unsigned long long value)
{
    static volatile int offset = 1;
    return value + offset;
}

static unsigned long long operand(void)
{
    unsigned long long value;
    random_fill(&value, sizeof value);
    return value;
}

#define U unsigned
#define S int
#define OF_TYPE(name) name##_32
CASES(DEFINE)
static void compare_32(void) { CASES(COMPARE) }
#undef U
#undef S
#undef OF_TYPE

#define U unsigned long long
#define S long long
#define OF_TYPE(name) name##_64
CASES(DEFINE)
static void compare_64(void) { CASES(COMPARE) }
