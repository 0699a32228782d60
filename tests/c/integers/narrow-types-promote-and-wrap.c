#include "check.h"

static signed char add_chars(signed char a, signed char b) { return a + b; }
static unsigned short add_shorts(unsigned short a, unsigned short b) { return a + b; }

int main(void)
{
    unsigned char byte = 200;
    CHECK_TYPE(byte + byte, int);
    CHECK_EQ(byte + byte, 400);
    CHECK_EQ(~byte, -201);
    CHECK_EQ(-byte, -200);
    CHECK_EQ(byte += 100, 44);
    CHECK_EQ(byte -= 45, 255);
    CHECK_EQ(byte++, 255);
    CHECK_EQ(byte, 0);
    CHECK_EQ(--byte, 255);

    short half = 0x7fff;
    CHECK_EQ(++half, -32768);
    CHECK_EQ(half >>= 4, -2048);
    CHECK_EQ(half = 0x12345, 0x2345);

    signed char small = -128;
    CHECK_EQ(small /= -1, -128);
    CHECK_EQ(small /= 2u, -64);
    CHECK_EQ(add_chars(100, 100), -56);
    CHECK_EQ(add_shorts(65535, 2), 1);
}
