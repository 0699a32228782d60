// flags: -fpack-struct
#include "check.h"

#define OFFSET(...) __builtin_offsetof(struct { char first; __VA_ARGS__; }, member)

int main(void)
{
    CHECK_EQ(OFFSET(long long member), 1);
    CHECK_EQ(OFFSET(_Alignas(16) int member), 16);
    CHECK_EQ(OFFSET(int : 0; char member), 4);
#pragma pack(4)
    CHECK_EQ(OFFSET(long long member), 1);
}
