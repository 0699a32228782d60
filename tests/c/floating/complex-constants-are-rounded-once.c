#include "check.h"

static const _Complex double product = (0.1 + 0.2i) * (0.3 + 0.7i);
static const _Complex float single = (1.1f + 2.3fi) * (2.31f + 1.1fi);

int main(void)
{
    CHECK_DOUBLE(__real__ product, -0x1.c28f5c28f5c29p-4);
    CHECK_DOUBLE(__real__ single, 0x1.68729ap-7);
    CHECK((0.1 + 0.2i) * (0.3 + 0.7i) == product);
    CHECK_DOUBLE(__imag__ ((0.1 + 0.2i) / (0.3 + 0.7i)), -0x1.1a7b9611a7b96p-6);
}
