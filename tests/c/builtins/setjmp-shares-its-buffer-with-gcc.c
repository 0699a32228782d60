#include "check.h"

void throw(void **buffer, int depth);
int catch(void (*run)(void **));

static void *buffer[5];
static volatile int global = 5;

static void throw_back(void **buffer) { __builtin_longjmp(buffer, 1); }

static __attribute__((noinline)) int plain(int n)
{
    volatile int kept = n;
    if (__builtin_setjmp(buffer))
        return kept + global;
    kept++;
    throw(buffer, 3);
    return -1;
}

static __attribute__((noinline)) int realigned(int n)
{
    _Alignas(128) volatile int kept = n;
    volatile char array[n];
    array[n - 1] = 2;
    if (__builtin_setjmp(buffer))
        return kept + array[n - 1] + global + strcmp("a", global ? "a" : "b");
    volatile char later[40 * n];
    later[0] = 0;
    throw(buffer, 1);
    return -1;
}

int main(int one, char **arguments)
{
    int a = one * 3, b = one * 5, c = one * 7;
    double x = one * 1.5, y = one * 2.5;
    for (int round = 0; round < 2; round++, a += b, b += c, x += y) {
        CHECK_EQ(plain(10), 16);
        CHECK_EQ(realigned(20), 27);
        CHECK_EQ(catch(throw_back), 1);
    }
    CHECK_EQ(a * 10000 + b * 100 + c, 201907);
    CHECK_DOUBLE(x + y, 9);
}
