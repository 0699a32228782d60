#include <stdlib.h>
#include "check.h"

static int descending(const void *a, const void *b) { return *(const int *)b - *(const int *)a; }
static int difference(int a, int b) { return a - b; }
static int swapped(int a, int b, int (*next)(int, int)) { return next(b, a); }
static int (*choose(void))(int, int) { return difference; }
static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

int main(void)
{
    int numbers[] = {3, 9, 1, 7, 5};
    qsort(numbers, 5, sizeof *numbers, descending);
    for (int i = 0; i < 5; i++)
        CHECK_EQ(numbers[i], 9 - 2 * i);
    CHECK_EQ(swapped(1, 10, choose()), 9);
    CHECK_EQ((**choose())(difference(9, 2), swapped(3, 4, difference)), 6);
    CHECK_EQ(fibonacci(20), 6765);
}
