// targets: x86_64
#include "check.h"

#define NOINLINE __attribute__((noinline))

static NOINLINE void set_second(int (*pair)[2])
{
    asm("movl $7, 4+%0" : "+m"(*pair));
}

static NOINLINE void clear_top_bit(unsigned char *byte)
{
    asm("andb %b1, %0" : "+m"(*byte) : "i"(~0x80));
}

/* A frame that is realigned and grows needs a base register of its own. */
static NOINLINE int writes_rbx(int count)
{
    _Alignas(64) volatile int aligned = count;
    volatile char bytes[count];
    int result;
    bytes[0] = 2;
    asm volatile("movl $30, %0" : "=b"(result));
    return aligned + bytes[0] + result;
}

int main(void)
{
    int pair[2] = {1, 2};
    set_second(&pair);
    CHECK_EQ(pair[0] * 10 + pair[1], 17);

    unsigned char byte = 0xff;
    clear_top_bit(&byte);
    CHECK_EQ(byte, 0x7f);

    CHECK_EQ(writes_rbx(100), 132);

    /* The numbers are gcc's for rax and rdx. */
    int kept = 5;
    asm("xorl %%eax, %%eax; xorl %%edx, %%edx; incl %0" : "+q"(kept) : : "0", "1");
    CHECK_EQ(kept, 6);
}
