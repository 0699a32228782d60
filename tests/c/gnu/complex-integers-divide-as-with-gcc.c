#include "check.h"

#define CHECK_QUOTIENT(left, right, real, imaginary)                        \
    do {                                                                    \
        static _Complex int constant = (left) / (right);                    \
        volatile _Complex long long dividend = left, divisor = right;       \
        _Complex long long computed = dividend / divisor;                   \
        CHECK_EQ(__real__ constant, real);                                  \
        CHECK_EQ(__imag__ constant, imaginary);                             \
        CHECK(computed == constant);                                        \
    } while (0)

int main(void)
{
    CHECK_QUOTIENT(5 + 27i, 7 + 3i, 0, 3);
    CHECK_QUOTIENT(50 + 27i, 3 - 7i, -3, 7);
    CHECK_QUOTIENT(40 + 8i, -2 + 2i, -8, -12);
}
