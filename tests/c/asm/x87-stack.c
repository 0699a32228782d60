// targets: x86_64
#include "check.h"

int main(void)
{
    // More rounds than the stack has registers, so that a leak shows.
    for (int round = 0; round < 20; round++) {
        long double root = 16, sine, cosine, power;
        asm("fsqrt" : "+t"(root));
        CHECK(root == 4);
        asm("fsincos" : "=t"(cosine), "=u"(sine) : "0"(0.0L));
        CHECK(cosine == 1 && sine == 0);
        asm("fyl2x" : "=t"(power) : "0"(8.0L), "u"(2.0L) : "st(1)");
        CHECK(power == 6);
        double rest = 7;
        unsigned short status;
        asm("fprem; fnstsw %%ax" : "+t"(rest), "=a"(status) : "u"(4.0f));
        CHECK_DOUBLE(rest, 3);
        long rounded;
        asm("fistpll %0" : "=m"(rounded) : "t"(2.75L) : "st");
        CHECK_EQ(rounded, 3);
        asm("fadd %2, %0" : "=t"(rest) : "0"(1.0), "f"(2.5));
        CHECK_DOUBLE(rest, 3.5);
    }
}
