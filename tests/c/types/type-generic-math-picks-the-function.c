#include <tgmath.h>

#include "check.h"

int main(void) {
    volatile float single = 2.25f;
    CHECK_TYPE(sqrt(single), float);
    CHECK_TYPE(sqrt(4), double);
    CHECK_TYPE(pow(single, 2), double);
    CHECK_TYPE(pow(single, 2.0L), long double);
    CHECK_TYPE(sqrt(single + I), float complex);
    CHECK_TYPE(fabs(single + I), float);
    CHECK_TYPE(ldexp(single, 2), float);
    CHECK_TYPE(creal(1.0), double);
    CHECK_DOUBLE(sqrt(single), 1.5);
    CHECK_DOUBLE(fabs(3.0 + 4.0 * I), 5);
    return 0;
}
