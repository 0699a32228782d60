// targets: aarch64
#include "check.h"

static int counter = 7;

static long process_id(void)
{
    register long number asm("x8") = 172, result asm("x0");
    asm volatile("svc #0" : "=r"(result) : "r"(number) : "memory");
    return result;
}

static int is_zero(int value)
{
    asm goto("cbz %w0, %l1" : : "r"(value) : : zero);
    return 0;
zero:
    return 1;
}

int getpid(void);

int main(void)
{
    long sum = 1;
    asm("add %0, %0, %1\n add %0, %0, %2" : "+r"(sum) : "rI"(4096), "rI"(4097L));
    CHECK_EQ(sum, 8194);
    unsigned mask;
    asm("orr %w0, %w1, %2" : "=r"(mask) : "rZ"(0), "K"(0xff00ff00));
    CHECK_EQ(mask, 0xff00ff00);

    int old, failed;
    asm volatile("1: ldxr %w0, %2\n stxr %w1, %w3, %2\n cbnz %w1, 1b"
                 : "=&r"(old), "=&r"(failed), "+Q"(counter) : "r"(9));
    CHECK(old == 7 && counter == 9);
    int *address;
    asm("adrp %0, %1\n add %0, %0, :lo12:%1" : "=r"(address) : "S"(&counter));
    CHECK(address == &counter);

    double root = 16;
    asm("fsqrt %d0, %d0" : "+w"(root) : : "d8", "x19", "x30");
    CHECK_DOUBLE(root, 4);
    _Bool is_less;
    asm("cmp %1, %2" : "=@cclt"(is_less) : "r"(sum), "r"(9000L));
    CHECK(is_less);
    register long scratch asm("x16") = 5;
    asm("add x16, x16, %1" : "+r"(scratch) : "r"(sum));
    CHECK_EQ(scratch, 8199);
    __int128 wide = 3;
    asm("mov %H0, %0" : "+r"(wide));
    CHECK_EQ((long)(wide >> 64), 3);

    CHECK_EQ(process_id(), getpid());
    CHECK(is_zero(0) && !is_zero(counter));
}
