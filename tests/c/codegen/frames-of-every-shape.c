// Over-aligned locals, alloca and stack arguments work together in one frame.
#include "check.h"
#include <stdint.h>
#include <string.h>

#define OPAQUE __attribute__((noinline))

struct odd { unsigned char bytes[301]; };

OPAQUE int is_aligned(const void *p, unsigned align) { return (uintptr_t)p % align == 0; }

OPAQUE long sum(struct odd odd, long a, long b, long c, long d, long e, long f, long g, long h, long i) {
    long total = a + b + c + d + e + f + g + h + i;
    for (unsigned n = 0; n < sizeof odd.bytes; n++) total += odd.bytes[n];
    return total;
}

OPAQUE long everything(long a, long b, long c, long d, long e, long f, long g, long h, long size) {
    _Alignas(128) struct odd odd;
    memset(&odd, 1, sizeof odd);
    char *first = __builtin_alloca(size);
    memset(first, 7, size);
    long total = sum(odd, a, b, c, d, e, f, g, h, size);
    char *second = __builtin_alloca(size);
    memset(second, 9, size);
    total += sum(odd, 0, 0, 0, 0, 0, 0, 0, 0, 0);
    CHECK(is_aligned(&odd, 128));
    CHECK(is_aligned(second, 16));
    return total + first[0] + first[size - 1] + second[0] + second[size - 1];
}

OPAQUE int leaf(int n) {
    volatile int small[20];
    for (int i = 0; i < 20; i++) small[i] = i * n;
    return small[n];
}

int main(void) {
    CHECK_EQ(everything(1, 2, 3, 4, 5, 6, 7, 8, 33), 36 + 33 + 2 * 301 + 32);
    CHECK_EQ(leaf(19), 361);
    return 0;
}
