// levels: -Os -O2
// flags: -w
// Ways that differ only in their start, in one operand or in one call share no more than they may.
#include "check.h"

static int log_of_calls[8], calls, stored;

__attribute__((noinline)) static int note(int value) { return log_of_calls[calls++ % 8] = value; }
__attribute__((noinline)) static int other(int value) { return note(-value); }

__attribute__((noinline)) static int by_case(int kind, int *out)
{
    switch (kind) {
    case 0: *out = 8; return 1;
    case 1: *out = 4; return 1;
    case 2: note(2); *out = 8; return 1;
    case 3: other(2); *out = 8; return 1;
    case 4: *out = 8; return 2;
    case 5: stored = note(2); *out = 8; return 1;
    case 6: out[1] = 8; return 1;
    }
    return 0;
}

__attribute__((noinline)) static long with_exits(long a, long b)
{
    long result = 7;
    if (!note(a)) goto out;
    if (!note(b)) goto out;
    if (a > b) { stored = 1; result = 0x123456789; goto out; }
    if (a == b) { stored = 1; result = 0x123456788; goto out; }
    while (a < b)
        if (note(++a) == 5) { stored = 2; result = 0x123456789; goto out; }
    result = a;
out:
    return note(0) + result;
}

int main(void)
{
    static const int expected[][4] = {{1, 8, 0, 0}, {1, 4, 0, 0}, {1, 8, 0, 2}, {1, 8, 0, -2}, {2, 8}, {1, 8, 0, 2}, {1, 0, 8}, {0}};
    for (int kind = 0; kind < 8; kind++) {
        int out[2] = {0};
        calls = log_of_calls[0] = stored = 0;
        CHECK_EQ(by_case(kind, out), expected[kind][0]);
        CHECK_EQ(out[0], expected[kind][1]);
        CHECK_EQ(out[1], expected[kind][2]);
        CHECK_EQ(log_of_calls[0], expected[kind][3]);
        CHECK_EQ(stored, kind == 5 ? 2 : 0);
    }
    CHECK_EQ(with_exits(0, 1) + with_exits(1, 0), 14);
    CHECK_EQ(with_exits(2, 1), (long)0x123456789);
    CHECK_EQ(with_exits(2, 2), (long)0x123456788);
    CHECK_EQ(stored, 1);
    CHECK_EQ(with_exits(2, 9), (long)0x123456789);
    CHECK_EQ(stored, 2);
    CHECK_EQ(with_exits(6, 9), 9);
}
