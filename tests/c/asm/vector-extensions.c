// targets: aarch64
#include "check.h"

#include <sys/auxv.h>

static int sum_of_products(const signed char *left, const signed char *right)
{
    int sum;
    asm(".arch armv8.2-a+dotprod\n\t"
        "ld1 {v0.16b-v1.16b}, [%1]\n\t"
        "ld1 {v2.16b, v3.16b}, [%2]\n\t"
        "movi v4.4s, #0\n\t"
        "sdot v4.4s, v0.16b, v2.16b\n\t"
        "sdot v4.4s, v1.16b, v3.16b\n\t"
        "addv s4, v4.4s\n\t"
        "mov %w0, v4.s[0]"
        : "=r"(sum)
        : "r"(left), "r"(right)
        : "v0", "v1", "v2", "v3", "v4", "memory");
    return sum;
}

// The `.arch` above ends with its statement.
static double sum_of_first_two(const double *numbers)
{
    double sum;
    asm("ptrue p1.d, vl2\n\t"
        "ld1d z9.d, p1/z, [%1]\n\t"
        "mov %Z0.d, z9.d\n\t"
        "faddv %d0, p1, %Z0.d"
        : "=w"(sum)
        : "r"(numbers)
        : "z9", "p1", "memory");
    return sum;
}

int main(void)
{
    signed char left[32], right[32];
    for (int i = 0; i < 32; i++) {
        left[i] = i;
        right[i] = -2;
    }
    double numbers[] = {1.5, 2.25, 100};
    if (getauxval(AT_HWCAP) & HWCAP_ASIMDDP)
        CHECK(sum_of_products(left, right) == -992);
    if (getauxval(AT_HWCAP) & HWCAP_SVE)
        CHECK(sum_of_first_two(numbers) == 3.75);
}
