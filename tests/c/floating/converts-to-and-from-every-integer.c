#include "check.h"

#define CHECK_ROUND_TRIP(real, integer, value)                                                     \
    do {                                                                                           \
        volatile integer before = value;                                                           \
        volatile real converted = before;                                                          \
        CHECK(converted == (real)(value));                                                         \
        CHECK_EQ((integer)converted, value);                                                       \
    } while (0)

#define CHECK_ALL(real)                                                                            \
    CHECK_ROUND_TRIP(real, signed char, -128);                                                     \
    CHECK_ROUND_TRIP(real, unsigned char, 255);                                                    \
    CHECK_ROUND_TRIP(real, short, -32768);                                                         \
    CHECK_ROUND_TRIP(real, unsigned short, 65535);                                                 \
    CHECK_ROUND_TRIP(real, int, -0x7fff0000);                                                      \
    CHECK_ROUND_TRIP(real, unsigned, 0xffff0000);                                                  \
    CHECK_ROUND_TRIP(real, long long, -0x7fff000000000000);                                        \
    CHECK_ROUND_TRIP(real, unsigned long long, 12345);                                             \
    CHECK_ROUND_TRIP(real, unsigned long long, 0xffff000000000000)

int main(void)
{
    CHECK_ALL(float);
    CHECK_ALL(double);
    CHECK_ALL(long double);

    volatile double fraction = -2.99;
    volatile long double extended = 2.99L;
    CHECK_EQ((int)fraction, -2);
    CHECK_EQ((int)extended, 2);
    CHECK_EQ((long long)-extended, -2);

    /* The lowest bit breaks what would otherwise be a tie. */
    volatile unsigned long long above_half = 0x8000000000000401;
    CHECK_DOUBLE(above_half, 0x1.0000000000001p63);
}
