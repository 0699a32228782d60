#include "check.h"

/* One bit for each of < <= == != >= >, once as a value and once as a branch. */
#define AS_VALUES(a, b) ((a < b) << 5 | (a <= b) << 4 | (a == b) << 3 | (a != b) << 2 | (a >= b) << 1 | (a > b))
#define BIT(test, bit) if (test) bits |= bit
#define CHECK_ORDER(a, b, order)                                                                   \
    do {                                                                                           \
        int bits = 0;                                                                              \
        BIT(a < b, 32); BIT(a <= b, 16); BIT(a == b, 8); BIT(a != b, 4); BIT(a >= b, 2); BIT(a > b, 1); \
        CHECK_EQ(bits, order);                                                                     \
        CHECK_EQ(AS_VALUES(a, b), order);                                                          \
    } while (0)

enum { LESS = 064, EQUAL = 032, GREATER = 007 };

int minus_one = -1;
unsigned one = 1, all_ones = -1;
unsigned char byte = 255;
long long wide = 1LL << 32, wide_negative = -(1LL << 32);
unsigned long long wide_unsigned = 1;

int main(void)
{
    CHECK_ORDER(minus_one, 1, LESS);
    CHECK_ORDER(1, minus_one, GREATER);
    CHECK_ORDER(minus_one, one, GREATER);
    CHECK_ORDER(minus_one, all_ones, EQUAL);
    CHECK_ORDER(minus_one, byte, LESS);
    CHECK_ORDER(all_ones, wide, LESS);
    CHECK_ORDER(wide, 0, GREATER);
    CHECK_ORDER(wide, 0x100000000, EQUAL);
    CHECK_ORDER(wide_negative, one, LESS);
    CHECK_ORDER(wide_negative, wide_unsigned, GREATER);
}
