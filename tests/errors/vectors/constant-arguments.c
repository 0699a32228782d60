// targets: x86_64
// flags: -mavx512f
#include <immintrin.h>

void unfit(__m256i *a, __m512 *x, int *p)
{
    *p = _mm256_extract_epi32(*a, *p);  // error: must be a constant
    // error -1: must be a constant
    *a = _mm256_i32gather_epi32(p, *a, 3);  // error: must be the constant 1, 2, 4 or 8
    *x = _mm512_add_round_ps(*x, *x, _MM_FROUND_TO_ZERO);  // error: _MM_FROUND_NO_EXC
}
