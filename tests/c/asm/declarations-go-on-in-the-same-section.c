#include "check.h"

__asm__(".pushsection .data\nfirst: .byte 7");
__asm__("second: .byte 8\n.popsection");
extern char first[] __attribute__((visibility("hidden")));

int main(void)
{
    CHECK_EQ(first[0], 7);
    CHECK_EQ(first[1], 8);
}
