#include "check.h"

__attribute__((noinline)) static int is_space(int c)
{
    switch (c) {
    case ' ': case '\t': case '\n': case '\r': return 1;
    default: return 0;
    }
}

__attribute__((noinline)) static int kind(long long n)
{
    switch (n) {
    case -20: case -3 ... 1: case 43: return 1;
    case -19: case 7: case 11: return 2;
    case 10: case 42: return 3;
    case 0x100000000: case 0x100000003: case 0x10000001f: case 0x100000011: case 0x100000009: return 4;
    default: return 0;
    }
}

__attribute__((noinline)) static int always_listed(unsigned n)
{
    switch (n) {
    case 100: case 102: case 105: return 1;
    case 101: case 103: case 110: return 2;
    default: __builtin_unreachable();
    }
}

__attribute__((noinline)) static int always_in_table(int n, int x)
{
    switch (n) {
    case -2: return x + 1;
    case -1: return x * 3;
    case 0: return x - 7;
    case 1: return x / 2;
    case 3: return -x;
    case 1000: return x ^ 5;
    }
    __builtin_unreachable();
}

int main(void)
{
    for (int n = -300; n < 300; n++) {
        CHECK_EQ(is_space(n), n == 32 || n == 9 || n == 10 || n == 13);
        CHECK_EQ(kind(n), n == -20 || (n >= -3 && n <= 1) || n == 43 ? 1
                          : n == -19 || n == 7 || n == 11            ? 2
                                                                     : 3 * (n == 10 || n == 42));
        CHECK_EQ(kind(n + 0x100000000), 4 * (n == 0 || n == 3 || n == 9 || n == 17 || n == 31));
    }
    static volatile const int listed[] = {100, 101, 102, 103, 105, 110}, keys[] = {-2, -1, 0, 1, 3, 1000};
    static const int results[] = {11, 30, 3, 5, -10, 15};
    for (int i = 0; i < 6; i++) {
        CHECK_EQ(always_listed(listed[i]), 1 + i % 2);
        CHECK_EQ(always_in_table(keys[i], 10), results[i]);
    }
}
