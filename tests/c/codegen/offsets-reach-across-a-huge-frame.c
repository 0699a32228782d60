// Variables, spilled values and arguments lie further apart than any instruction's offset reaches.
// flags: -pthread
#include "check.h"
#include <pthread.h>

#define OPAQUE __attribute__((noinline))
#define GAP 17000001

struct far { char gap[GAP]; char byte; short half; double real; long words[4]; };

OPAQUE static long same(long n) { return n; }

#define BODY                                                                        \
    volatile long before = a;                                                       \
    volatile struct far far;                                                        \
    volatile long after = j;                                                        \
    _Atomic short atomic = 5;                                                       \
    short expected = 5;                                                             \
    far.gap[4095] = 1, far.gap[4097] = 2, far.gap[70001] = 3, far.gap[GAP - 1] = 4; \
    far.byte = b, far.half = c, far.real = 0.5, far.words[d - 1] = 0x1234567;       \
    CHECK(__atomic_compare_exchange_n(&atomic, &expected, same(e) + same(f), 0, 5, 5)); \
    CHECK_EQ(far.gap[4095] + far.gap[4097] + far.gap[70001] + far.gap[GAP - 1], 10); \
    CHECK_EQ(far.words[same(3)], 0x1234567);                                        \
    CHECK_DOUBLE(far.real, 0.5);                                                    \
    return before + far.byte + far.half + d + atomic + same(g) + same(h) + i + after

OPAQUE static long fixed(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j) {
    BODY;
}

OPAQUE static long growing(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j) {
    volatile char varying[j];
    varying[0] = 0;
    BODY + varying[0];
}

OPAQUE static long realigned(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j) {
    _Alignas(8192) volatile char aligned = 0;
    CHECK_EQ(same((long)&aligned) % 8192, 0);
    BODY + aligned;
}

static void *run(void *unused) {
    CHECK_EQ(fixed(1, 2, 3, 4, 5, 6, 7, 8, 9, 10), 55);
    CHECK_EQ(growing(1, 2, 3, 4, 5, 6, 7, 8, 9, 10), 55);
    CHECK_EQ(realigned(1, 2, 3, 4, 5, 6, 7, 8, 9, 10), 55);
    return NULL;
}

int main(void) {
    pthread_attr_t attributes;
    pthread_t thread;
    CHECK_EQ(pthread_attr_init(&attributes), 0);
    CHECK_EQ(pthread_attr_setstacksize(&attributes, 32 << 20), 0);
    CHECK_EQ(pthread_create(&thread, &attributes, run, NULL), 0);
    CHECK_EQ(pthread_join(thread, NULL), 0);
}
