/* Compares each operation on vectors of SIZE bytes with the scalar one, on random lanes. */
#include <stdio.h>
#include <stdlib.h>

#define VECTOR(T, n) T __attribute__((vector_size((n) * sizeof(T))))
#define SAME(vector, lane)                                                                         \
    do {                                                                                           \
        __auto_type result = vector;                                                               \
        for (int i = 0; i < (int)(sizeof result / sizeof result[0]); i++)                          \
            if (result[i] != (typeof(result[0]))(lane))                                            \
                printf("%s: %s is wrong in lane %d\n", __func__, #vector, i), exit(1);             \
    } while (0)
#define BINARY(op) SAME(a op b, x[i] op y[i])
#define COMPARE(op) SAME(a op b, -(x[i] op y[i]))
#define CONVERT(To) SAME(__builtin_convertvector(a, VECTOR(To, N)), x[i])

/* f(0), f(1) and so on. */
#define L1(f, n) f(n)
#define L2(f, n) L1(f, n), L1(f, n + 1)
#define L4(f, n) L2(f, n), L2(f, n + 2)
#define L8(f, n) L4(f, n), L4(f, n + 4)
#define L16(f, n) L8(f, n), L8(f, n + 8)
#define L32(f, n) L16(f, n), L16(f, n + 16)
#define L64(f, n) L32(f, n), L32(f, n + 32)
#define LANE(i) x[i]
#define REVERSED(i) (N - 1 - (i))
#define NEIGHBOUR(i) ((i) ^ 1)
#define ZIPPED(i) ((i) / 2 + (i) % 2 * N)
#define ALTERNATE(i) (((i) ^ 1) + (i) % 2 * N)
#define UPPER(i) ((i) + N / 2)
#define ITSELF(i) (i)
#define BOTH(i) ((i) < N ? x[i] : y[(i) - N])
#define PICK(list, f) SAME(__builtin_shufflevector(a, b, list(f, 0)), BOTH(f(i)))

#define INTEGERS                                                                                   \
    BINARY(&); BINARY(|); BINARY(^); SAME(~a, ~x[i]); SAME(a * b, (unsigned long)x[i] * y[i]);     \
    SAME(a >> 3, x[i] >> 3); SAME(a << 5, (unsigned long)x[i] << 5);                               \
    SAME(a >> count, x[i] >> count); SAME(a << count, (unsigned long)x[i] << count);               \
    SAME(a >> (b & 7), x[i] >> (y[i] & 7)); SAME(a << (b & 7), (unsigned long)x[i] << (y[i] & 7)); \
    SAME(__builtin_shuffle(a, b), x[y[i] & (N - 1)]); CONVERT(unsigned short); CONVERT(unsigned long)
#define FLOATS BINARY(*); SAME(a / (b + 0.25f), x[i] / (y[i] + 0.25f))

#define TEST(name, T, all, half, ...)                                                             \
    static void name(int count)                                                                    \
    {                                                                                              \
        enum { N = SIZE / sizeof(T) };                                                             \
        T x[N], y[N];                                                                              \
        for (int i = 0; i < N; i++)                                                                \
            x[i] = ANY(T), y[i] = rand() % 4 ? ANY(T) : x[i];                      \
        VECTOR(T, N) a = { all(LANE, 0) }, b, c = a;                                               \
        __builtin_memcpy(&b, y, SIZE);                                                             \
        BINARY(+); BINARY(-); SAME(-a, -x[i]); SAME(a + y[1], x[i] + y[1]);                        \
        COMPARE(==); COMPARE(!=); COMPARE(<); COMPARE(<=); COMPARE(>); COMPARE(>=);                \
        PICK(all, REVERSED); PICK(all, NEIGHBOUR); PICK(all, ZIPPED); PICK(all, ALTERNATE);        \
        PICK(half, UPPER); PICK(half, ITSELF); CONVERT(int); CONVERT(float); CONVERT(double);      \
        c[0] = b[N - 1], c[N - 1] += b[1];                                                         \
        SAME(c, i == 0 ? y[N - 1] : i == N - 1 ? x[i] + y[1] : x[i]);                              \
        __VA_ARGS__;                                                                               \
    }

/* Small enough that no sum overflows, and that an `int` holds it as a float. */
#define ANY(T) (T)(sizeof(T) == 8 && (T)0.5 == 0 ? mrand48() * (1L << 30) + rand() : mrand48() >> 2)

#if SIZE == 16
#define BYTES L16, L8
#define SHORTS L8, L4
#define INTS L4, L2
#define LONGS L2, L1
#elif SIZE == 32
#define BYTES L32, L16
#define SHORTS L16, L8
#define INTS L8, L4
#define LONGS L4, L2
#else
#define BYTES L64, L32
#define SHORTS L32, L16
#define INTS L16, L8
#define LONGS L8, L4
#endif
#define DEFINE(...) TEST(__VA_ARGS__)

DEFINE(chars, signed char, BYTES, INTEGERS)
DEFINE(bytes, unsigned char, BYTES, INTEGERS)
DEFINE(shorts, short, SHORTS, INTEGERS)
DEFINE(ints, int, INTS, INTEGERS)
DEFINE(naturals, unsigned, INTS, INTEGERS)
DEFINE(longs, long, LONGS, INTEGERS)
DEFINE(sizes, unsigned long, LONGS, INTEGERS)
DEFINE(floats, float, INTS, FLOATS)
DEFINE(doubles, double, LONGS, FLOATS)

int main(void)
{
    for (int round = 0; round < 80; round++) {
        int count = round % 8;
        chars(count), bytes(count), shorts(count), ints(count), naturals(count);
        longs(count), sizes(count), floats(count), doubles(count);
    }
    puts("agreed");
}
