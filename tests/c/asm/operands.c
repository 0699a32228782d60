// targets: x86_64
#include "check.h"

struct pair { short low, high; };
struct bits { unsigned small : 3, large : 20; };
typedef int quad __attribute__((vector_size(16)));

static int counter = 7;
static int table[4] = {1, 2, 3, 4};
static _Thread_local int own = 5;

static void in_registers(void)
{
    long sum, x = 40;
    asm("leaq (%1,%2), %0" : "=r"(sum) : "r"(x), "r"(2L));
    CHECK_EQ(sum, 42);
    asm("addq %[more], %[total]" : [total] "+r"(sum) : [more] "r"(x));
    CHECK_EQ(sum, 82);
    asm("negq %0" : "=r"(sum) : "0"(x));
    CHECK_EQ(sum, -40);
    CHECK_EQ(x, 40);
    asm("movq $1, %0; addq %1, %0; addq %1, %0" : "=&r"(sum) : "r"(x));
    CHECK_EQ(sum, 81);

    unsigned long low, high;
    asm("mulq %3" : "=a"(low), "=d"(high) : "%0"(1UL << 63), "rm"(6UL) : "cc");
    CHECK_EQ(low, 0);
    CHECK_EQ(high, 3);
    unsigned __int128 product;
    asm("mulq %2" : "=A"(product) : "a"(~0UL), "r"(2UL));
    CHECK(product == (unsigned __int128)~0UL * 2);
}

static void narrow_values(void)
{
    signed char byte;
    asm("movl $0x1234ff, %k0" : "=q"(byte));
    CHECK_EQ(byte, -1);
    unsigned short half = 0x1234;
    asm("xchgb %b0, %h0" : "+Q"(half));
    CHECK_EQ(half, 0x3412);
    struct pair pair = {1, 2};
    asm("roll $16, %0" : "+r"(pair));
    CHECK(pair.low == 2 && pair.high == 1);
    struct bits bits = {1, 2};
    asm("addl $14, %k0" : "+rm"(bits.small));
    CHECK(bits.small == 7 && bits.large == 2);
}

static void in_memory(int *pointer, long index)
{
    int local = 1, copy;
    asm("incl %0; incl %1; inc%z2 %2; incl %3" : "+m"(local), "+m"(counter), "+m"(pointer[index]), "+m"(own));
    CHECK(local == 2 && counter == 8 && table[2] == 4 && own == 6);
    asm("movl 4+%1, %0" : "=r"(copy) : "m"(table));
    CHECK_EQ(copy, 2);
    asm("movl %H1, %0" : "=r"(copy) : "o"(table[1]));
    CHECK_EQ(copy, 4);
    asm("movl %a1, %0" : "=r"(copy) : "p"(pointer), "m"(*(int(*)[4])pointer));
    CHECK_EQ(copy, 1);
    asm volatile("movl $9, (%0)" : : "r"(&local) : "memory");
    CHECK_EQ(local, 9);
    struct { char bytes[40]; } large = {{3}};
    asm("incb %0" : "+r,m"(large));
    CHECK_EQ(large.bytes[0], 4);
}

static inline __attribute__((always_inline)) int shifted(int value, int count)
{
    asm("shll %1, %0" : "+r"(value) : "I"(count));
    return value;
}

static void constants(int count)
{
    int value;
    asm("movl %1, %0; addl $%c2, %0; addl $%n2, %0" : "=r"(value) : "i"(-5), "n"(sizeof(long)));
    CHECK_EQ(value, -5);
    CHECK_EQ(shifted(3, 4), 48);
    value = 1;
    asm("shll %b1, %0" : "+r"(value) : "Ic"(count));
    asm("shll %b1, %0" : "+r"(value) : "Ic"(2));
    CHECK_EQ(value, 32);
    int *address;
    asm("leaq %c1(%%rip), %0" : "=r"(address) : "i"(&table[1]));
    CHECK(address == &table[1]);
    const char *text;
    asm("leaq %c1(%%rip), %0" : "=r"(text) : "i"("text"));
    CHECK_STR(text, "text");
}

static void floats(void)
{
    double root = 9;
    asm("sqrtsd %0, %0" : "+x"(root));
    CHECK_DOUBLE(root, 3);
    long bits;
    asm("" : "=r"(bits) : "0"(1.0));
    CHECK_EQ(bits, 0x3ff0000000000000);
    quad lanes = {1, 2, 3, 4};
    asm("paddd %1, %0" : "+x"(lanes) : "xm"(lanes));
    CHECK(lanes[0] == 2 && lanes[3] == 8);
}

static void flags(unsigned value)
{
    _Bool carry;
    int zero;
    asm("addl %3, %0" : "+r"(value), "=@ccc"(carry), "=@ccz"(zero) : "ri"(2));
    CHECK(carry && !zero && value == 1);
}

int main(void)
{
    in_registers();
    narrow_values();
    in_memory(table, 2);
    constants(3);
    floats();
    flags(~0u);
}
