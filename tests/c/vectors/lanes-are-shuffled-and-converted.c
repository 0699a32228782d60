#include "check.h"

typedef int ints __attribute__((vector_size(16)));
typedef int two_ints __attribute__((vector_size(8)));
typedef float floats __attribute__((vector_size(16)));
typedef double doubles __attribute__((vector_size(32)));
typedef long long longs __attribute__((vector_size(32)));
typedef unsigned char bytes __attribute__((vector_size(4)));

#define LANES(vector, ...)                                                                         \
    do {                                                                                           \
        __auto_type result = vector;                                                               \
        double expected[] = {__VA_ARGS__};                                                         \
        CHECK_EQ(sizeof result / sizeof result[0], sizeof expected / sizeof expected[0]);          \
        for (unsigned i = 0; i < sizeof expected / sizeof expected[0]; i++)                        \
            CHECK_DOUBLE(result[i], expected[i]);                                                  \
    } while (0)

static ints sum = (ints){1, 2, 3, 4} * 10 + (ints){5};
static ints less = (floats){1, 2, 3, 4} < 2.5f;
static ints bits = (ints)(floats){1, -2};
static long long joined = (long long)(two_ints){7, 7};
static struct { char tag; ints lanes[2]; } elided = {1, 2, 3, 4, 5, 6};

int main(void)
{
    ints a = {10, 11, 12, 13}, b = {20, 21, 22, 23}, mask = {7, -4, 9, 2};
    doubles d = {0.5, 1.5, -2.5, 300};
    longs wide_mask = {3, 3, 0, 5};
    int calls = 0;

    LANES(__builtin_shuffle(a, mask), 13, 10, 11, 12);
    LANES(__builtin_shuffle(a, b, mask), 23, 20, 11, 12);
    LANES(__builtin_shuffle((calls++, a), (ints){3, 2, 5, 0}), 13, 12, 11, 10);
    LANES(__builtin_shuffle(a, b, (ints){0, 4, -1, 9}), 10, 20, 23, 11);
    LANES(__builtin_shuffle(d, wide_mask), 300, 300, 0.5, 1.5);
    CHECK_EQ(calls, 1);
    LANES(__builtin_shufflevector(a, b, 7, 0), 23, 10);
    LANES(__builtin_shufflevector((two_ints){1, 2}, b, 0, 1, 2, 3, 4, 5, 0, 0), 1, 2, 20, 21, 22, 23, 1, 1);
    a = __builtin_shufflevector(a, a, 1, 2, 3, 0);
    LANES(a, 11, 12, 13, 10);

    LANES(__builtin_convertvector(d, ints), 0, 1, -2, 300);
    LANES(__builtin_convertvector(mask, floats), 7, -4, 9, 2);
    LANES(__builtin_convertvector(mask, bytes), 7, 252, 9, 2);

    LANES(sum, 15, 20, 30, 40);
    LANES(less, -1, -1, 0, 0);
    LANES(bits, 0x3f800000, -0x40000000, 0, 0);
    CHECK_EQ(joined, 0x700000007);
    LANES(elided.lanes[1], 6, 0, 0, 0);
}
