#include "check.h"

int main(void)
{
    for (int bit = 0; bit < 64; bit++) {
        unsigned long long one = 1ull << bit, below = one - 1;
        CHECK_EQ(__builtin_clzll(one | below), 63 - bit);
        CHECK_EQ(__builtin_ctzll(-one), bit);
        CHECK_EQ(__builtin_ffsll(one), bit + 1);
        CHECK_EQ(__builtin_popcountll(below), bit);
        CHECK_EQ(__builtin_parityll(below), bit % 2);
        CHECK_EQ(__builtin_clrsbll(below), 63 - bit);
        CHECK_EQ(__builtin_clrsbll(~below), 63 - bit);
        CHECK_EQ(__builtin_ffs(one), bit < 32 ? bit + 1 : 0);
        CHECK_EQ(__builtin_popcount(below), bit < 32 ? bit : 32);
        CHECK_EQ(__builtin_clz(below | 1), bit < 2 ? 31 : bit < 32 ? 32 - bit : 0);
    }
    unsigned long long bytes = 0x8877665544332211;
    CHECK_EQ(__builtin_bswap16(bytes), 0x1122);
    CHECK_EQ(__builtin_bswap32(bytes), 0x11223344);
    CHECK_EQ(__builtin_bswap64(bytes), 0x1122334455667788);
    CHECK_EQ(__builtin_llabs(bytes), 0x778899aabbccddef);
}
