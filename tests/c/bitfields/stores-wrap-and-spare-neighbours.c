#include "check.h"

struct fields {
    int small : 3;
    unsigned middle : 11;
    _Bool flag : 1;
    long long wide : 40;
    unsigned char tail : 5;
    char plain;
};

static struct fields initial = {-3, 2000, 1, -0x7000000001, 17, 'p'};

int main(void)
{
    struct fields f = initial;
    CHECK_EQ(f.small, -3);
    CHECK_EQ(f.middle, 2000);
    CHECK_EQ(f.wide, -0x7000000001);
    CHECK_EQ(f.small = 5, -3);
    CHECK_EQ(f.small -= 2, 3);
    CHECK_EQ(f.small++, 3);
    CHECK_EQ(f.middle += 50, 2);
    CHECK_EQ(f.flag = 2, 1);
    CHECK_EQ(f.wide = 0x1ffffffffff, -1);
    CHECK_EQ(f.tail <<= 1, 2);

    CHECK_EQ(f.small, -4);
    CHECK_EQ(f.middle, 2);
    CHECK_EQ(f.flag, 1);
    CHECK_EQ(f.wide, -1);
    CHECK_EQ(f.tail, 2);
    CHECK_EQ(f.plain, 'p');
    CHECK(f.middle - 3 < 0);
}
