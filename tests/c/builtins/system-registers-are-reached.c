// flags: -lm
// targets: aarch64 powerpc
#include <fenv.h>
#include <fpu_control.h>
#ifdef __powerpc__
#include <sys/platform/ppc.h>
#endif
#include "check.h"

int main(void)
{
    fpu_control_t control;
    fesetround(FE_UPWARD);
    _FPU_GETCW(control);
    fesetround(FE_TONEAREST);
    _FPU_SETCW(control);
    volatile double one = 1;
    CHECK(one + 0x1p-60 > one);
#ifdef __powerpc__
    unsigned long long start = __ppc_get_timebase();
    while (__builtin_ppc_mftb() == (unsigned long)start) {}
    CHECK(__ppc_get_timebase() > start);
#else
    __builtin_aarch64_set_fpsr(FE_OVERFLOW);
    CHECK_EQ(fetestexcept(FE_ALL_EXCEPT), FE_OVERFLOW);
    feraiseexcept(FE_INVALID);
    CHECK_EQ(__builtin_aarch64_get_fpsr(), FE_OVERFLOW | FE_INVALID);
#endif
}
