#include <fenv.h>
#include "check.h"

/* The expression raises just these of the exceptions other than FE_INEXACT. */
#define CHECK_RAISES(expression, expected)                                      \
    do {                                                                        \
        feclearexcept(FE_ALL_EXCEPT);                                           \
        volatile __typeof__(expression) result = (expression);                  \
        int raised = fetestexcept(FE_ALL_EXCEPT & ~FE_INEXACT);                 \
        if (raised != (expected))                                               \
            CHECK_FAIL("%s raises %#x, expected %s", #expression, raised, #expected); \
    } while (0)

#ifdef __FLT128_MAX__
#define EACH_TYPE(test) test(float, f) test(double, ) test(long double, l) test(_Float128, f128)
#else
#define EACH_TYPE(test) test(float, f) test(double, ) test(long double, l)
#endif
