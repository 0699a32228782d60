#include "check.h"

int main(void)
{
    volatile float single = 16777216;
    volatile double tenth = 0.1;
    CHECK_TYPE(single + 1, float);
    CHECK_TYPE(single + 1.0, double);
    CHECK_DOUBLE(single + 1, 16777216);
    CHECK_DOUBLE(single + 1.0, 16777217);
    CHECK_DOUBLE(tenth + 0.2, 0x1.3333333333334p-2);
    CHECK_DOUBLE((float)tenth, 0x1.99999ap-4);
    CHECK_DOUBLE(1 / tenth, 10);
    CHECK_DOUBLE(tenth - 1, -0.9);

    float sum = 1;
    CHECK_DOUBLE(sum += tenth, 1.1f);
    CHECK_DOUBLE(sum++, 1.1f);
    CHECK_DOUBLE(sum, 1.1f + 1);

    int count = 10;
    CHECK_EQ(count *= 0.29, 2);
    CHECK_EQ(count -= 2.5, 0);
}
