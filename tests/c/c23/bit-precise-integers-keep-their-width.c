// flags: -std=c23
#include "check.h"

int main(void) {
    volatile unsigned _BitInt(3) three = 7;
    volatile _BitInt(37) wide = -1;
    CHECK_TYPE(three + three, unsigned _BitInt(3));
    CHECK_TYPE(three + 1, int);
    CHECK_TYPE(wide + 1u, _BitInt(37));
    CHECK_TYPE(3wb, _BitInt(3));
    CHECK_TYPE(3uwb, unsigned _BitInt(2));
    CHECK_EQ(three + three, 6);
    CHECK_EQ(3uwb + 1uwb, 0);
    CHECK_EQ((unsigned _BitInt(37))wide, (1LL << 37) - 1);
    CHECK_EQ((_BitInt(4))(three + 2), -7);
    CHECK(sizeof three == 1 && sizeof wide == 8);
    return 0;
}
