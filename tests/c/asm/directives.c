// targets: x86_64
#include "check.h"

asm(".macro twice what\n addl \\what, \\what\n .endm");
asm(".text\nplus_one: leal 1(%rdi), %eax\n ret\n"
    ".pushsection .data\nanswer: .long 42\n.popsection");
int plus_one(int) __attribute__((visibility("hidden")));
extern int answer __attribute__((visibility("hidden")));

extern const struct mark { int distance, number; } __start_marks[], __stop_marks[];

static inline int sum_to(int last)
{
    int sum = 0;
    asm(".p2align 5\n.Lagain%=: addl %1, %0\n decl %1\n jnz .Lagain%=" : "+r"(sum), "+r"(last));
    return sum;
}

static int __attribute__((used)) seven(void)
{
    return 7;
}

int main(void)
{
    int value = 21;
    asm("twice %0" : "+r"(value));
    CHECK_EQ(value, answer);
    CHECK_EQ(plus_one(value), 43);
    CHECK_EQ(sum_to(4) + sum_to(value), 10 + 903);

    const char *here;
    asm volatile(".balign 64\n1: leaq 1b(%%rip), %0\n"
                 ".pushsection marks, \"a\"\n.long 1b - ., %c1\n.popsection" : "=r"(here) : "i"(99));
    CHECK_EQ((long)here % 64, 0);
    CHECK_EQ(__stop_marks - __start_marks, 1);
    CHECK((const char *)__start_marks + __start_marks->distance == here);
    CHECK_EQ(__start_marks->number, 99);

    asm volatile("call seven" : "=a"(value) : : "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11");
    CHECK_EQ(value, 7);
    asm("{movl $5, %0|mov %0, 6}" : "=r"(value));
    CHECK_EQ(value, 5);
    asm(".intel_syntax noprefix\n mov eax, 8\n .att_syntax" : "=a"(value));
    CHECK_EQ(value, 8);
    asm("nop # 100% basic");
}
