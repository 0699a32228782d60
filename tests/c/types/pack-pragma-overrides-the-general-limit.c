// flags: -fpack-struct=2
#include "check.h"

#define OFFSET(...) __builtin_offsetof(struct { char first; __VA_ARGS__; }, member)

int main(void)
{
    CHECK_EQ(OFFSET(long long member), 2);
    CHECK_EQ(OFFSET(int member __attribute__((aligned(8)))), 2);
    CHECK_EQ(OFFSET(long long : 0; char member), 2);
#pragma pack(push, outer, 0x4)
    CHECK_EQ(OFFSET(long long member), 4);
#pragma pack(push, 01L)
    CHECK_EQ(OFFSET(long long member), 1);
#pragma pack(pop, 4)
    CHECK_EQ(OFFSET(long long member), 1);
#pragma pack(0) trailing words
    CHECK_EQ(OFFSET(long long member), 8);
#pragma pack(pop, outer)
    CHECK_EQ(OFFSET(long long member), 2);
}
