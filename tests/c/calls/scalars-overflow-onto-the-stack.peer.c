#include "check.h"
#include "scalars-overflow-onto-the-stack.h"

double weigh(signed char a, float b, unsigned short c, double d, int e, float f, long long g, double h,
             const int *i, double j, _Bool k, double l, short m, float n, unsigned char o, double p,
             long long q, float r, long double s, int t, double u)
{
    CHECK(a == -1 && c == 65535 && e == -5 && g == 7LL << 40 && *i == 9 && k == 1);
    CHECK(m == -13 && o == 215 && q == -(17LL << 33) && t == 20);
    CHECK(b == 2.5f && d == 4.5 && f == 6.5f && h == 8.5 && j == 10.5 && l == 12.5);
    CHECK(n == 14.5f && p == 16.5 && r == 18.5f && s == 19.5L);
    return u * 2;
}

signed char low_byte(int value) { return value; }
unsigned short low_half(int value) { return value; }
float third(float value) { return value / 3; }
long double extended_sum(long double a, int b, long double c) { return a + b + c; }
