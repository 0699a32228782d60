#include "check.h"

CHECK_TYPE(2147483647, int);
CHECK_TYPE(0x80000000, unsigned);
CHECK_TYPE(020000000000, unsigned);
CHECK_TYPE(1u, unsigned);
CHECK_TYPE(1l, long);
CHECK_TYPE(1LU, unsigned long);
CHECK_TYPE(1ll, long long);
CHECK_TYPE(0x8000000000000000ll, unsigned long long);
CHECK_TYPE('a', int);

int main(void)
{
    CHECK_EQ(sizeof 2147483648, 8);
    CHECK(-2147483648 < 0);
    CHECK(-0x80000000 > 0);
    CHECK_EQ(0777, 511);
    CHECK_EQ('\x41' + '\101' + '\n' + '\0', 140);
    CHECK_EQ('\377', (char)255);
}
