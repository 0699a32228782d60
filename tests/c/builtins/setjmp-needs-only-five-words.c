#include "check.h"

static struct { void *words[5]; int after; } outer = {.after = 7}, inner = {.after = 8};

__attribute__((noinline)) static void leave(void **words) { __builtin_longjmp(words, 1); }

int main(void)
{
    volatile int steps = 0;
    if (__builtin_setjmp(outer.words)) {
        CHECK_EQ(steps, 11);
        CHECK(outer.after == 7 && inner.after == 8);
        return 0;
    }
    if (__builtin_setjmp(inner.words) == 0) {
        steps += 1;
        leave(inner.words);
    }
    steps += 10;
    leave(outer.words);
    return 1;
}
