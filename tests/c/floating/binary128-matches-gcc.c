// targets: x86_64 aarch64
// flags: -frounding-math
#include "binary128-matches-gcc.h"
#include "check.h"

union quad {
    _Float128 value;
    unsigned_wide bits;
};

/* Half of the numbers are near 1, so that their digits overlap. */
static _Float128 random_quad(void)
{
    union quad number = {.bits = random_wide()};
    if (random_below(2))
        number.bits = (number.bits & ~((unsigned_wide)0x7fff << 112)) | (unsigned_wide)(16300 + random_below(200)) << 112;
    if (random_below(10) == 0)
        number.bits = number.bits >> 112 << 112;
    return number.value;
}

int main(void)
{
    static const int modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    for (int round = 0; round < 6000; round++) {
        _Float128 a = random_quad(), b = random_below(20) ? random_quad() : a;
        wide n = random_wide();
        fesetround(modes[round % 4]);
        for (int operation = 0; operation < OPERATIONS; operation++) {
            struct result ours = compute(operation, a, b, n), theirs = by_peer(operation, a, b, n);
            union quad x = {ours.value}, y = {theirs.value};
            if (x.bits != y.bits && !(x.value != x.value && y.value != y.value))
                CHECK_FAIL("operation %d differs in round %d", operation, round);
            if (ours.exceptions != theirs.exceptions)
                CHECK_FAIL("operation %d raises other exceptions in round %d", operation, round);
        }
    }
}
