#include "check.h"

struct { unsigned odd : 3, byte : 8, whole : 32; long long word : 32; _Bool flag : 1; } s;
#define KIND(value) _Generic(value, unsigned char: 1, unsigned: 2, int: 3, _Bool: 4, default: 0)

int main(void)
{
    CHECK_EQ(KIND(s.odd), 0);
    CHECK_EQ(KIND(s.byte), 1);
    CHECK_EQ(KIND(s.whole), 2);
    CHECK_EQ(KIND(s.word), 3);
    CHECK_EQ(KIND(s.flag), 4);
    CHECK_EQ(KIND(+s.odd), 3);
    CHECK_EQ(sizeof(s.odd = 1), 1);
    CHECK_EQ(sizeof(s.word++), 4);
}
