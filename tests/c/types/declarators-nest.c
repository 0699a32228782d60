#include "check.h"

typedef int T;
static int twice(int n) { return 2 * n; }
static int (*pick(int unused))(int) { return (void)unused, twice; }
static int apply(int (T), T value);
static int apply(int function(int), int T) { return function(T); }
static int (*rows(void))[3] { static int grid[2][3] = {{1, 2, 3}, {4, 5, 6}}; return grid; }
static int last(int n, const int items[static const n]) { return items[n - 1]; }
static int size_of_row(int n, char (*row)[n++]) { return sizeof *row * 10 + n; }
static int from_list(enum { RED, GREEN } colour) { return colour == GREEN; }

extern int completed[];
int completed[5];
int one_by_default[];

int main(void) {
    CHECK_EQ(pick(0)(4), 8);
    CHECK_EQ(apply(****twice, 5), 10);
    CHECK_EQ(rows()[1][2], 6);
    CHECK_EQ(last(2, (int[]){1, 2}), 2);
    CHECK_EQ(size_of_row(3, 0), 34);
    CHECK_EQ(from_list(1), 1);
    CHECK_EQ(sizeof completed, 5 * sizeof(int));
    CHECK_EQ(one_by_default[0], 0);
    CHECK_EQ(sizeof(int (*[4])(void)), 4 * sizeof(void *));
    {
        T T = 3, *pointer = &T;
        CHECK_EQ(T * *pointer, 9);
    }
    long unsigned long const int mixed = 0;
    CHECK_TYPE(&mixed, const unsigned long long *);
    CHECK_TYPE(1 ? (const int *)0 : (volatile void *)&mixed, const volatile void *);
    CHECK_TYPE(1 ? (void *)0 : (char *)0, char *);
    CHECK_EQ(__builtin_types_compatible_p(int[], const int[2]), 1);
    CHECK_EQ(__builtin_types_compatible_p(long, long long), 0);
    return 0;
}
