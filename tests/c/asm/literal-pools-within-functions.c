// targets: aarch64
#include "check.h"

int main(void)
{
    long early, late, shared;
    int narrow;
    __asm__("ldr %0, =0x1234567890abcdef; ldr %w1, =77; b 1f; .ltorg; 1: ldr %2, =-5"
            : "=r"(early), "=r"(narrow), "=r"(late));
    __asm__("ldr %0, =0x1234567890abcdef" : "=r"(shared));
    CHECK_EQ(early, 0x1234567890abcdef);
    CHECK_EQ(narrow, 77);
    CHECK_EQ(late, -5);
    CHECK_EQ(shared, early);
}
