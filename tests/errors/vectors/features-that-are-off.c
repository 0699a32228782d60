// targets: x86_64
#include <immintrin.h>

__attribute__((target("avx2"), always_inline)) static inline int helper(void) { return 1; }
static inline __m128i unused(__m128i a) { return _mm_abs_epi8(a); }

void off(__m128i *a, __m256i *wide, int n)
{
    *a = _mm_abs_epi8(*a);  // error: '_mm_abs_epi8' needs a processor feature that is off; use -mssse3
    *wide = _mm256_set1_epi32(n);  // error: '_mm256_set1_epi32' needs a processor feature that is off; use -mavx
    *a = _mm_abs_epi64(*a);  // error: __attribute__((target("avx512vl")))
    helper();  // error: 'helper' needs a processor feature that is off
    *a = _mm_shuffle_epi32(*a, n);  // error: argument 2 of '_mm_shuffle_epi32' must be a constant of 8 bits
    *a = _mm_slli_si128(*a, 256);  // error: must be a constant of 8 bits
}
