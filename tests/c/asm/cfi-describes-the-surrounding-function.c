// targets: x86_64
// The unwinder finds a caller through a statement that moves the stack pointer, and none beyond one
// that says there is none.
#include <unwind.h>

#include "check.h"

static int depth;

static _Unwind_Reason_Code count(struct _Unwind_Context *context, void *unused)
{
    depth++;
    return _URC_NO_REASON;
}

__attribute__((used, noinline)) static void measure(void)
{
    depth = 0;
    _Unwind_Backtrace(count, 0);
}

#define CALLS "rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "memory"

__attribute__((noinline)) static int plain(void)
{
    measure();
    return depth;
}

/* The call of `plain` aligns the stack, and keeps the offset relative to `rsp` in optimised code. */
__attribute__((noinline, optimize("O1"))) static int pushing(void)
{
    int expected = plain() - 1;
    __asm__ volatile("push $0; .cfi_adjust_cfa_offset 8\n"
                     ".p2align 4\n"
                     "push $0; .cfi_adjust_cfa_offset 8\n"
                     "call measure\n"
                     "add $16, %%rsp; .cfi_adjust_cfa_offset -16" ::: CALLS);
    CHECK_EQ(depth, expected);
    measure();
    return depth;
}

__attribute__((noinline)) static int outermost(void)
{
    __asm__ volatile(".cfi_remember_state; .cfi_undefined rip");
    measure();
    __asm__ volatile(".cfi_restore_state");
    int cut = depth;
    measure();
    return depth - cut;
}

int main(void)
{
    CHECK_EQ(pushing(), plain());
    CHECK(outermost() > 0);
}
