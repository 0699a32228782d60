#include "check.h"

static const signed char small = -3;
const unsigned long long large = 0x9e3779b97f4a7c15;
static const float half = 0.5f, negative_zero = -0.0f;
static const double not_a_number = __builtin_nan("");
static const long double third = 1.0L / 3;
static const char *const text = "text";
static const _Complex double unit = 1.0i;
static const int later;
static int read_later(void) { return later; }
static const int later = 7;

int main(void)
{
    volatile double one = 1;
    volatile int count = 5;
    CHECK_EQ(small * count, -15);
    CHECK_EQ(large >> 60, 9);
    CHECK(third * 3 == one && half < one && __imag__ unit == one);
    CHECK_STR(text, "text");
    CHECK_EQ(read_later(), 7);

    CHECK(half > negative_zero && half >= half && !(half < half) && negative_zero == 0);
    CHECK(!(not_a_number < one) && !(one >= not_a_number) && not_a_number != not_a_number);
    CHECK_EQ((not_a_number == one) + (not_a_number > half), 0);
    CHECK_EQ((0 << count) + (-1 >> count), -1);
    CHECK_EQ(~0u >> count, 0x7ffffff);
}
