#include "check.h"
#include "scalars-overflow-onto-the-stack.h"

int main(void)
{
    int nine = 9;
    CHECK_DOUBLE(weigh(-1, 2.5, -1, 4.5, -5, third(19.5), 7LL << 40, 8.5, &nine, 10.5, 11, 12.5, -13, 14.5,
                       215, 16.5, -(17LL << 33), 18.5, extended_sum(9, 10, 0.5), low_byte(276), 21.5),
                 43);
    CHECK_EQ(low_byte(0x1280), -128);
    CHECK_EQ(low_half(-2), 65534);
}
