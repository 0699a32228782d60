// targets: x86_64
#include "check.h"

static __attribute__((noinline)) long survives_clobbers(long a, long b, double c)
{
    long kept = a * b;
    asm volatile("xorl %%eax, %%eax; movl %%eax, %%ebx; movl %%eax, %%ecx; movl %%eax, %%edx\n"
                 "movl %%eax, %%esi; movl %%eax, %%edi; movl %%eax, %%r8d; movl %%eax, %%r9d\n"
                 "movl %%eax, %%r12d; movl %%eax, %%r14d; pxor %%xmm0, %%xmm0"
                 : : : "eax", "%rbx", "cx", "1", "rsi", "rdi", "r8", "r9", "r12", "r14", "xmm0");
    return kept + a + b + (long)c;
}

static __attribute__((noinline)) long permuted(long a, long b, long c, long d)
{
    register long tenth asm("r10") = a;
    long result;
    asm("imulq $1000, %%rdi, %0; imulq $100, %%rsi; addq %%rsi, %0; imulq $10, %%rdx; addq %%rdx, %0\n"
        "addq %%rcx, %0; imulq $10000, %%r10, %%rdx; addq %%rdx, %0"
        : "=&a"(result), "+S"(c), "+d"(d) : "D"(b), "c"(a), "r"(tenth));
    return result;
}

static __attribute__((noinline)) long fourteen(long *v)
{
    asm("incq %0; incq %1; incq %2; incq %3; incq %4; incq %5; incq %6\n"
        "incq %7; incq %8; incq %9; incq %10; incq %11; incq %12; incq %13"
        : "+r"(v[0]), "+r"(v[1]), "+r"(v[2]), "+r"(v[3]), "+r"(v[4]), "+r"(v[5]), "+r"(v[6]),
          "+r"(v[7]), "+r"(v[8]), "+r"(v[9]), "+r"(v[10]), "+r"(v[11]), "+r"(v[12]), "+r"(v[13]));
    long sum = 0;
    for (int index = 0; index < 14; index++)
        sum += v[index] * (index + 1);
    return sum;
}

static __attribute__((noinline)) long overflows_to_memory(long x)
{
    long sum = 0;
#define ADD(n) "addq %" #n ", %0\n"
    asm(ADD(1) ADD(2) ADD(3) ADD(4) ADD(5) ADD(6) ADD(7) ADD(8) ADD(9) ADD(10) ADD(11) ADD(12)
        ADD(13) ADD(14) ADD(15) ADD(16) ADD(17)
        : "+&r"(sum)
        : "g"(x), "g"(x + 1), "g"(x + 2), "g"(x + 3), "g"(x + 4), "g"(x + 5), "g"(x + 6), "g"(x + 7),
          "g"(x + 8), "g"(x + 9), "g"(x + 10), "g"(x + 11), "g"(x + 12), "g"(x + 13), "g"(x + 14),
          "g"(x + 15), "g"(x + 16));
    return sum;
}

int main(void)
{
    CHECK_EQ(survives_clobbers(3, 4, 5.0), 24);
    CHECK_EQ(permuted(1, 2, 3, 4), 12341);
    long values[14] = {[13] = 10};
    CHECK_EQ(fourteen(values), 105 + 140);
    CHECK_EQ(overflows_to_memory(1), 153);

    register char *stack asm("rsp");
    CHECK(stack <= (char *)values && (char *)values - stack < 4096);
}
