// targets: x86_64
#include <x86intrin.h>

#include "check.h"

#define BYTES 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15

/* Constants reach an instruction through inline functions, at any level. */
__attribute__((always_inline)) static inline __m128i down(__m128i a, int lanes) { return _mm_srli_si128(a, 4 * lanes); }
static inline __m128i order(__m128i a, const int how) { return _mm_shuffle_epi32(a, how); }
static inline __m128i spread(__m128i a, int lane) { return order(a, lane * 0x55); }

__attribute__((target("avx2,bmi2"))) static int by_attribute(int n)
{
    return _mm256_extract_epi32(_mm256_sllv_epi32(_mm256_set1_epi32(n), _mm256_set1_epi32(2)), 7) + _pext_u32(n, 6);
}

#pragma GCC push_options
#pragma GCC target("sse4.2")
#ifdef __SSSE3__
static inline unsigned by_pragma(unsigned n) { return _mm_crc32_u8(0, n); }
#endif
#pragma GCC pop_options
#ifdef __SSE4_2__
#error "the macro outlives its pragma"
#endif

int main(void)
{
    __m128i a = _mm_setr_epi32(10, 20, 30, 40), (*add)(__m128i, __m128i) = _mm_add_epi32;
    const int last = 3, far = last * 4;
    volatile int count = 2;

    CHECK_EQ(_mm_cvtsi128_si32(down(a, 2)), 30);
    CHECK_EQ(_mm_cvtsi128_si32(spread(a, 1)), 20);
    CHECK_EQ(_mm_cvtsi128_si32(_mm_srli_si128(a, far)), 40);
    CHECK_EQ(_mm_cvtsi128_si32(spread(a, last)), 40);
    CHECK_EQ(_mm_cvtsi128_si32(_mm_slli_epi32(a, count)), 40);
    CHECK_EQ(_mm_cvtsi128_si32(_mm_slli_epi32(a, 256)), 0);
    CHECK_EQ((_mm_cvtsi128_si32)(add(a, a)), 20);
    CHECK_EQ(_mm_extract_epi16(_mm_setr_epi8(BYTES), 7), 0x0f0e);

    __m128 r0 = { 0, 1, 2, 3 }, r1 = r0 + 4, r2 = r1 + 4, r3 = r2 + 4;
    _MM_TRANSPOSE4_PS(r0, r1, r2, r3);
    CHECK(r0[3] == 12 && r1[0] == 1 && r2[1] == 6 && r3[2] == 11);

    volatile __m128 half = _mm_set_ss(2.5f);
    CHECK_EQ(_mm_cvtss_si32(half), 2);
    _MM_SET_ROUNDING_MODE(_MM_ROUND_UP);
    CHECK_EQ(_MM_GET_ROUNDING_MODE(), _MM_ROUND_UP);
    CHECK_EQ(_mm_cvtss_si32(half), 3);

    void *block = _mm_malloc(100, 256);
    CHECK(block && (unsigned long)block % 256 == 0);
    _mm_free(block);
    CHECK(__rdtsc() != 0);

    if (CAN_RUN("avx2") && CAN_RUN("bmi2"))
        CHECK_EQ(by_attribute(5), 22);
    if (CAN_RUN("sse4.2"))
        CHECK_EQ(by_pragma(1), 0xf26b8303);
}
