// targets: x86_64
// levels: -O1
#include "check.h"

// Its own copy, in which `bit` is no constant, is never needed.
static inline int with_bit(int value, int bit)
{
    asm("btsl %1, %0" : "+r"(value) : "n"(bit));
    return value;
}

int main(void)
{
    int bit = 3;
    CHECK_EQ(with_bit(1, bit + 1), 17);
}
