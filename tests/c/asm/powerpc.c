// targets: powerpc
#include "check.h"

static int counter = 7;

static long process_id(void)
{
    register long number asm("r0") = 20, result asm("r3");
    asm volatile("sc" : "+r"(number), "=r"(result)
                 : : "r4", "r5", "r6", "r7", "r8", "r9", "r10", "r11", "r12", "cr0", "ctr", "memory");
    return result;
}

static int is_zero(int value)
{
    asm goto("cmpwi %0, 0\n beq %l1" : : "r"(value) : "cr0" : zero);
    return 0;
zero:
    return 1;
}

int getpid(void);

int main(void)
{
    int sum = 1;
    asm("add%I1 %0, %0, %1\n add%I2 %0, %0, %2" : "+b"(sum) : "rI"(5), "rI"(100000));
    CHECK_EQ(sum, 100006);
    unsigned long long wide = 0xffffffff;
    asm("addic %L0, %L0, 1\n addze %0, %0" : "+r"(wide) : : "xer");
    CHECK(wide == 1ULL << 32);

    int old;
    asm volatile("1: lwarx %0, %y1\n stwcx. %2, %y1\n bne- 1b" : "=&r"(old), "+Z"(counter) : "r"(9) : "cr0");
    CHECK(old == 7 && counter == 9);
    asm("lwz%U1%X1 %0, %1" : "=r"(old) : "m"(counter) : "r14", "lr");
    CHECK_EQ(old, 9);

    double value = -2.5;
    asm("fabs %0, %0" : "+f"(value) : : "fr14");
    CHECK_DOUBLE(value, 2.5);
    asm("mfctr %0" : "=r"(old) : "c"(sum));
    CHECK_EQ(old, sum);

    CHECK_EQ(process_id(), getpid());
    CHECK(is_zero(0) && !is_zero(counter));
}
