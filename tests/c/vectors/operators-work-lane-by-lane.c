#include "check.h"

/* Each operation is compared with the scalar one, for every element type and several widths. */
#define EACH(vector_result, lane_result)                                                           \
    do {                                                                                           \
        __auto_type result = vector_result;                                                        \
        for (int i = 0; i < N; i++)                                                                \
            CHECK(result[i] == (__typeof__(result[0]))(lane_result));                              \
    } while (0)

#define BINARY(op) EACH(a op b, a[i] op b[i]); EACH(a op s, a[i] op s); EACH(s op b, s op b[i])
#define COMPARE(op) EACH(a op b, -(a[i] op b[i])); EACH(a op s, -(a[i] op s))
#define ARITHMETIC                                                                                 \
    BINARY(+); BINARY(-); BINARY(*); BINARY(/); EACH(-a, -a[i]); EACH(+a, a[i]);                   \
    COMPARE(==); COMPARE(!=); COMPARE(<); COMPARE(<=); COMPARE(>); COMPARE(>=);                    \
    c = a; EACH(c += b, a[i] + b[i]); c = a; EACH(c *= s, a[i] * s)
#define BITWISE                                                                                    \
    BINARY(%); BINARY(&); BINARY(|); BINARY(^); BINARY(>>); EACH(~a, ~a[i]);                       \
    EACH(b << b, b[i] << b[i]); EACH(a >> count, a[i] >> count);                                   \
    c = a; EACH(c++, a[i]); EACH(--c, a[i])

#define TEST(T, bytes, more)                                                                       \
    {                                                                                              \
        enum { N = bytes / sizeof(T) };                                                            \
        T __attribute__((vector_size(bytes))) a, b, c;                                             \
        T s = 5;                                                                                   \
        for (int i = 0; i < N; i++)                                                                \
            a[i] = (T)(i % 3 ? 37 * i - 70 : i % 7 + 1), b[i] = i % 7 + 1;                         \
        ARITHMETIC; more;                                                                          \
    }
#define WIDTHS(T, more) TEST(T, 8, more) TEST(T, 16, more) TEST(T, 32, more)

typedef int ints __attribute__((vector_size(16)));
typedef unsigned naturals __attribute__((vector_size(16)));
typedef short pair __attribute__((vector_size(4)));

int main(void)
{
    volatile int count = 3;
    WIDTHS(signed char, BITWISE) WIDTHS(unsigned char, BITWISE)
    WIDTHS(short, BITWISE) WIDTHS(unsigned short, BITWISE)
    WIDTHS(int, BITWISE) WIDTHS(unsigned, BITWISE)
    WIDTHS(long long, BITWISE) WIDTHS(unsigned long long, BITWISE)
    WIDTHS(float, ) WIDTHS(double, )

    ints negative = {-1, -2};
    naturals one = {1, 1, 1, 1};
    CHECK_EQ((negative < one)[0], 0);
    CHECK_EQ((negative < one)[3], -1);
    CHECK_EQ((count ? negative : negative > 0)[1], -2);
    CHECK_EQ(((int)(pair){0x0101, 0x0101}), 0x01010101);
    CHECK_EQ(((pair)0x02020202)[1], 0x0202);
}
