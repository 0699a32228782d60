// targets: x86_64
// flags: -fno-strict-aliasing
#define FEATURES target("avx2,bmi,bmi2,lzcnt")
#include "idioms-agree-with-plain-code.h"

int main(void)
{
    if (CAN_RUN("avx2") && CAN_RUN("bmi2")) {
        compare_32();
        compare_64();
    }
}
