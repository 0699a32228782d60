// targets: x86_64
#include "check.h"
#include <cpuid.h>

int main(void)
{
    unsigned eax, ebx, ecx, edx, maker;
    CHECK(__get_cpuid_max(0, &maker) >= 1);
    CHECK(!__get_cpuid(0x7fff, &eax, &ebx, &ecx, &edx));
    CHECK(__get_cpuid(1, &eax, &ebx, &ecx, &edx) && edx & bit_SSE2);

    __builtin_cpu_init();
    CHECK(__builtin_cpu_supports("sse2") && __builtin_cpu_supports("x86-64"));
    CHECK_EQ(!__builtin_cpu_supports("popcnt"), !(ecx & bit_POPCNT));
    CHECK_EQ(!__builtin_cpu_supports("sse4.2"), !(ecx & bit_SSE4_2));
    CHECK(!__builtin_cpu_supports("avx") || ecx & bit_OSXSAVE);
    CHECK(!__builtin_cpu_supports("x86-64-v3") || __builtin_cpu_supports("avx2"));
    CHECK_EQ(!!__builtin_cpu_is("intel"), maker == signature_INTEL_ebx);
    CHECK_EQ(!!__builtin_cpu_is("amd"), maker == signature_AMD_ebx);
    CHECK(!(__builtin_cpu_is("haswell") && __builtin_cpu_is("skylake")));
    if (__get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx))
        CHECK_EQ(!__builtin_cpu_supports("bmi2"), !(ebx & bit_BMI2));
}
