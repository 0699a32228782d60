#if defined __x86_64__
register long *cursor asm("r13");
register char *stack asm("rsp");
#define ADVANCE "addq $8, %%r13"
#elif defined __aarch64__
register long *cursor asm("x20");
register char *stack asm("sp");
#define ADVANCE "add x20, x20, 8"
#else
register long *cursor asm("r15");
register char *stack asm("r1");
#define ADVANCE "addi 15, 15, 4"
#endif

#include "check.h"

static __attribute__((noinline)) long next(void)
{
    return *cursor++;
}

// More values live across calls than there are preserved registers on x86-64.
static __attribute__((noinline)) long weigh(void)
{
    long a = next(), b = next(), c = next(), d = next(), e = next(), f = next(), g = next();
    return ((((((a * 10 + b) * 10 + c) * 10 + d) * 10 + e) * 10 + f) * 10 + g) * 10 + next();
}

int main(void)
{
    long digits[] = {1, 2, 3, 4, 5, 6, 7, 8, 9}, *callers = cursor;
    cursor = digits;
    CHECK_EQ(weigh(), 12345678);
    asm volatile(ADVANCE : "+r"(cursor));
    CHECK_EQ(cursor - digits, 9);
    cursor = callers;
    CHECK(stack <= (char *)digits && (char *)digits - stack < 4096);
}
