#include "check.h"

int main(void)
{
    volatile int count = 4;
    volatile long long wide_count = 31;
    int negative = -256;
    CHECK_EQ(negative >> count, -16);
    CHECK_EQ((unsigned)negative >> count, 0x0ffffff0);
    CHECK_TYPE(1u << wide_count, unsigned);
    CHECK_EQ(3u << wide_count, 0x80000000);
    CHECK_EQ(negative >> 4u, -16);

    unsigned char byte = 0x81;
    CHECK_EQ(byte << count, 0x810);
    CHECK_EQ(byte <<= 1, 2);

    unsigned long long pattern = 0x8123456789abcdef;
    for (int bits = 0; bits < 64; bits++) {
        unsigned long long power = 1;
        for (int i = 0; i < bits; i++)
            power += power;
        CHECK_EQ(pattern << bits, pattern * power);
        CHECK_EQ(pattern >> bits, pattern / power);
        CHECK_EQ((long long)pattern >> bits, ~(~pattern / power));
    }
}
