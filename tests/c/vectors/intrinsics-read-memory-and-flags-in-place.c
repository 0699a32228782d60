// targets: x86_64
// A scalar that goes from memory through a vector into one instruction, and a test that is only branched on.
#include <immintrin.h>

#include "check.h"

#define AVX2 __attribute__((noinline, target("avx2")))

AVX2 static int spread_byte(const char *p) { return _mm256_extract_epi32(_mm256_set1_epi8(p[1]), 7); }
AVX2 static float spread_single(const float *p, long i) { return _mm256_set1_ps(p[i])[5]; }
AVX2 static int widen_eight(const void *p) { return _mm256_extract_epi32(_mm256_cvtepu8_epi32(_mm_loadl_epi64(p)), 6); }

/* The bytes after the scalar are zeros, not what follows it in memory. */
AVX2 static int widen_four(const long long *p) { return _mm_extract_epi16(_mm_cvtepu8_epi16(_mm_cvtsi32_si128(*p)), 5); }
AVX2 static int widen_one(const unsigned char *p) { return _mm_extract_epi32(_mm_cvtepu8_epi32(_mm_cvtsi32_si128(*p)), 1); }

__attribute__((noinline)) static float add_first(__m128 v, const float *p) { return _mm_add_ss(v, _mm_load_ss(p))[0]; }

AVX2 static int first_disjoint(const __m128i *p, __m128i mask)
{
    int i = 0;
    while (!_mm_testz_si128(p[i], mask))
        i++;
    return i;
}

AVX2 static int choose(__m128i a, __m128i b, int x) { return _mm_testc_si128(a, b) ? x : 7; }
AVX2 static int overlaps(__m128i a, __m128i b) { return _mm_testz_si128(a, b) == 0; }

int main(void)
{
    static const union {
        unsigned char bytes[8];
        long long whole;
    } data = {{1, 2, 3, 4, 5, 6, 7, 8}};
    static const float singles[] = {1.5, 2.5, 3.5};
    CHECK_DOUBLE(add_first(_mm_set1_ps(4), singles + 1), 6.5);
    if (!CAN_RUN("avx2"))
        return 0;
    CHECK_EQ(spread_byte((const char *)data.bytes), 0x02020202);
    CHECK_DOUBLE(spread_single(singles, 2), 3.5);
    CHECK_EQ(widen_eight(data.bytes), 7);
    CHECK_EQ(widen_four(&data.whole), 0);
    CHECK_EQ(widen_one(data.bytes), 0);

    __m128i masks[] = {_mm_set1_epi8(3), _mm_set1_epi8(6), _mm_set1_epi8(4)}, two = _mm_set1_epi8(2);
    CHECK_EQ(first_disjoint(masks, two), 2);
    CHECK_EQ(choose(masks[0], two, 9), 9);
    CHECK_EQ(choose(masks[2], two, 9), 7);
    CHECK_EQ(overlaps(masks[1], two), 1);
    CHECK_EQ(overlaps(masks[2], two), 0);
}
