#include <pthread.h>

#define OPAQUE __attribute__((noinline))

static volatile long noise = 77;

OPAQUE static long realigned_and_growing(int size) {
    _Alignas(256) volatile char aligned[3] = {1};
    volatile char varying[size];
    varying[0] = aligned[0];
    if (varying[0]) pthread_exit(0);
    return varying[0];
}

OPAQUE static long growing(int size) {
    volatile char varying[size];
    varying[0] = 1;
    return realigned_and_growing(size) + varying[0];
}

OPAQUE static long realigned(void) {
    _Alignas(64) volatile int aligned = 100;
    return growing(aligned) + aligned;
}

OPAQUE static long large(void) {
    volatile char bytes[100000];
    bytes[99999] = 1;
    return realigned() + bytes[99999];
}

OPAQUE static long next(int depth);

// Fills the preserved registers, and has code after its epilogue.
long busy(int depth) {
    long a = noise, b = noise, c = noise, d = noise, e = noise, f = noise, g = noise, h = noise, i = noise;
    double x = noise, y = noise, z = noise;
    if (__builtin_expect(depth > 0, 0)) noise = next(depth);
    if (depth == 0) noise = large();
    return a * b + c * d + e * f + g * h + i * (x + y * z);
}

OPAQUE static long next(int depth) { return busy(depth - 1); }
