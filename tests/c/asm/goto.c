// targets: x86_64
#include "check.h"

static int sign(long value)
{
    asm goto("testq %0, %0; js %l1; jz %l[zero]" : : "r"(value) : "cc" : negative, zero);
    return 1;
negative:
    return -1;
zero:
    return 0;
}

static int halvings(unsigned value, unsigned *rest)
{
    int count = 0;
again:
    count++;
    asm goto("shrl %0; jnc %l2" : "+r"(value) : : "cc" : again);
    asm goto("movl %1, %0; jmp %l[done]" : "=r"(*rest) : "r"(value) : : done);
    return -1;
done:
    return count;
}

static int carry_at_exit(unsigned value)
{
    int carry;
    asm goto("addl %2, %1; jz %l[zero]" : "=@ccc"(carry), "+r"(value) : "r"(2) : : zero);
    return carry;
zero:
    return 10 + carry;
}

int main(void)
{
    CHECK(sign(-5) == -1 && sign(0) == 0 && sign(9) == 1);
    CHECK(carry_at_exit(1) == 0 && carry_at_exit(-1) == 1 && carry_at_exit(-2) == 11);
    unsigned rest;
    CHECK_EQ(halvings(40, &rest), 4);
    CHECK_EQ(rest, 2);
}
