#include "../check.h"

#define APART __attribute__((noipa))

typedef struct { long words[6]; } Large;
static int calls;

APART __attribute__((const)) Large filled(long x) { return (Large){{x, x, x, x, x, x}}; }
APART __attribute__((const)) long last(Large large) { return large.words[5]; }
APART __attribute__((pure)) int read_calls(void) { return calls; }
APART int counted(void) { return ++calls; }
// The attribute belongs to what the result points to.
APART int (__attribute__((const)) *chooser(void))(void) { calls++; return 0; }

static Large shared;
__attribute__((noinline)) static long first_of(Large large) { return large.words[0]; }
__attribute__((noinline)) static long peek(void) { return first_of(shared); }

// The unit's own function is not the library's, though it is defined after its use.
__SIZE_TYPE__ strnlen(const char *, __SIZE_TYPE__);

int main(void) {
    Large large = filled(3);
    CHECK_EQ(last(large), 3);
    large.words[5] = 4;
    CHECK_EQ(last(large), 4);
    large = filled(3);
    CHECK_EQ(large.words[5], 3);

    shared.words[0] = 1;
    long seen = peek();
    shared.words[0] = 2;
    CHECK_EQ(seen, 1);

    int before = read_calls();
    counted();
    CHECK_EQ(read_calls() - before, 1);
    chooser();
    CHECK_EQ(calls, 2);
    strnlen("", 1);
    CHECK_EQ(calls, 3);
    return 0;
}

APART __SIZE_TYPE__ strnlen(const char *text, __SIZE_TYPE__ most) {
    __SIZE_TYPE__ length = 0;
    for (calls++; length < most && text[length];) length++;
    return length;
}
