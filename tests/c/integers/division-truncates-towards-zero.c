#include "check.h"

static int quotient(int a, int b) { return a / b; }
static int remainder_of(int a, int b) { return a % b; }

int main(void)
{
    CHECK_EQ(quotient(-7, 2), -3);
    CHECK_EQ(quotient(7, -2), -3);
    CHECK_EQ(remainder_of(-7, 2), -1);
    CHECK_EQ(remainder_of(7, -2), 1);

    volatile int negative = -1001;
    CHECK_EQ(negative / 8, -125);
    CHECK_EQ(negative % 8, -1);
    CHECK_EQ(negative / -7, 143);
    CHECK_EQ(negative / 1000, -1);
    CHECK_EQ(negative / -1, 1001);

    volatile unsigned large = 4000000000u;
    CHECK_EQ(large / 7, 571428571);
    CHECK_EQ(large % 7, 3);
    CHECK_EQ(large / 3000000000u, 1);

    volatile long long wide = -9000000000000000001;
    CHECK_EQ(wide / 10, -900000000000000000);
    CHECK_EQ(wide % 10, -1);
    CHECK_EQ(wide / 4294967296, -2095475792);
    volatile unsigned long long all_ones = -1;
    CHECK_EQ(all_ones / 10, 1844674407370955161);
    CHECK_EQ(all_ones % 1000000007, 582344007);
}
