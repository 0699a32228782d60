#include "check.h"

int main(void)
{
    volatile unsigned long long bits = 0xf1e2d3c4b5a69788;
    CHECK_EQ((signed char)bits, -0x78);
    CHECK_EQ((unsigned char)bits, 0x88);
    CHECK_EQ((short)bits, -0x6878);
    CHECK_EQ((unsigned short)bits, 0x9788);
    CHECK_EQ((int)bits, -0x4a596878);
    CHECK_EQ((unsigned)bits, 0xb5a69788);
    CHECK_EQ((unsigned)(signed char)bits, 0xffffff88);
    CHECK_EQ((unsigned short)(signed char)bits, 0xff88);
    CHECK_EQ((short)(unsigned char)bits, 0x88);
    CHECK_EQ((unsigned long long)(int)bits, 0xffffffffb5a69788);
    CHECK_EQ((unsigned)bits + 0x80000000u, 0x35a69788);
    CHECK_EQ((unsigned)bits * 3ull, 0x220f3c698);
}
