// targets: x86_64
#include <immintrin.h>

#include "check.h"

__attribute__((noipa)) __m128 sum_until(const int *marks, __m128 a, __m128 b) {
    for (__m128 sum = a;; marks++) {
        if (*marks == 2) return sum;
        if (*marks == 3) return b;
        sum = _mm_add_ps(sum, _mm_div_ps(a, b));
    }
}

__attribute__((target("avx"), noipa)) long double cleared(void) {
    union { __m256i whole; struct { long words[2]; long double number; }; } it;
    it.whole = _mm256_setzero_si256();
    return it.number + it.words[0];
}

int main(void) {
    _MM_SET_EXCEPTION_STATE(0);
    sum_until((int[]){3}, _mm_set1_ps(1), _mm_setzero_ps());
    CHECK_EQ(_MM_GET_EXCEPTION_STATE(), 0);
    if (CAN_RUN("avx")) CHECK_DOUBLE(cleared(), 0);
}
