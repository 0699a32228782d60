#include "check.h"

#define CHECK_UNORDERED(type)                                                                      \
    do {                                                                                           \
        volatile type zero = 0, nan = zero / zero;                                                 \
        CHECK_EQ((nan < zero) + (nan <= zero) + (nan == nan) + (nan >= zero) + (nan > zero), 0);   \
        CHECK_EQ(nan != nan, 1);                                                                   \
        CHECK_EQ(!nan, 0);                                                                         \
        CHECK_EQ((_Bool)nan, 1);                                                                   \
        CHECK(!(nan < zero) && !(nan <= zero) && !(nan == zero) && !(nan >= zero) && !(nan > zero)); \
        CHECK(nan);                                                                                \
    } while (0)

int main(void)
{
    CHECK_UNORDERED(float);
    CHECK_UNORDERED(double);
    CHECK_UNORDERED(long double);
}
