// targets: x86_64
// flags: -masm=intel
#include "check.h"

asm("doubled: lea eax, [rdi + rdi]\n ret");
int doubled(int) __attribute__((visibility("hidden")));

static short global = 3;

int main(void)
{
    int local = 4, sum;
    _Bool is_zero;
    asm("mov %0, %3; add %0, %4; inc %1; {decl %3|dec %3}" : "=&r"(sum), "+m"(global), "=@ccz"(is_zero), "+m"(local) : "i"(10));
    CHECK(sum == 14 && global == 4 && local == 3 && !is_zero);
    CHECK_EQ(doubled(sum), 28);
}
