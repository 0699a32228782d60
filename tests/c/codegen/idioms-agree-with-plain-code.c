// flags: -fno-strict-aliasing
#define FEATURES
#include "idioms-agree-with-plain-code.h"

int main(void)
{
    compare_32();
    compare_64();
}
