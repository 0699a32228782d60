#include "check.h"

static int dense(int value)
{
    int result = 0;
    switch (value) {
    case -2: result += 1;
    case -1: result += 2; break;
    default: result += 100;
    case 0: result += 4; break;
    case 1: case 2: return 8;
    case 4: { case 5: result += 16; }
    }
    return result;
}

static int sparse(unsigned long long value)
{
    switch (value) {
    case 0: return 1;
    case 1000: return 2;
    case 0x80000000: return 3;
    case 0x100000000: return 4;
    case 0x8000000000000000: return 5;
    case -1: return 6;
    }
    return 0;
}

static int of_byte(unsigned char value)
{
    switch (value) {
    case 255: return 1;
    default: return 0;
    }
}

int main(void)
{
    static const int expected[] = {104, 3, 2, 4, 8, 8, 104, 16, 16, 104};
    for (int value = -3; value <= 6; value++)
        CHECK_EQ(dense(value), expected[value + 3]);
    CHECK_EQ(dense(-2147483647 - 1), 104);
    CHECK_EQ(sparse(0), 1);
    CHECK_EQ(sparse(1000), 2);
    CHECK_EQ(sparse(0x80000000), 3);
    CHECK_EQ(sparse(0x100000000), 4);
    CHECK_EQ(sparse(0x8000000000000000), 5);
    CHECK_EQ(sparse(-1), 6);
    CHECK_EQ(sparse(0xffffffff), 0);
    CHECK_EQ(sparse(0x100000000 + 1000), 0);
    CHECK_EQ(of_byte(-1), 1);
}
