#include "check.h"

struct [[gnu::aligned(32)]] bracketed;
struct __attribute__((aligned(32))) plain;
struct [[gnu::aligned(32)]] overridden;
struct bracketed { char byte; };
struct plain { char byte; };
struct overridden { char byte; } __attribute__((aligned(8)));

int main(void)
{
    CHECK_EQ(sizeof(struct bracketed), 32);
    CHECK_EQ(sizeof(struct plain), 1);
    CHECK_EQ(sizeof(struct overridden), 8);
}
