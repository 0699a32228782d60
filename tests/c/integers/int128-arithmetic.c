// targets: x86_64 aarch64
#include "check.h"

typedef unsigned __int128 u128;

#define CHECK_HALVES(value, high, low) do { u128 v = (value); CHECK_EQ(v >> 64, high); CHECK_EQ(v, low); } while (0)

static u128 multiply(unsigned long long a, unsigned long long b) { return (u128)a * b; }

int main(void)
{
    u128 square = multiply(-1, -1);
    CHECK_HALVES(square, -2, 1);
    CHECK_HALVES(square - 2, -3, -1);
    CHECK_HALVES(square + (unsigned long long)-1, -1, 0);
    CHECK_HALVES(square / 0xffffffffffffffff, 0, -1);
    CHECK_HALVES(square % 1000000007, 0, 114944269);

    __int128 negative = -5;
    CHECK_HALVES(negative, -1, -5);
    CHECK_HALVES(negative * 3, -1, -15);
    CHECK_HALVES(negative / 2, -1, -2);
    CHECK_HALVES(negative >> 100, -1, -1);
    CHECK(negative < 0 && square > 0 && (u128)negative > square);

    for (int bits = 0; bits < 128; bits++)
        CHECK_HALVES((u128)1 << bits, bits < 64 ? 0 : 1ull << (bits - 64), bits < 64 ? 1ull << bits : 0);
}
