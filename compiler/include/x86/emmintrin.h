/* SSE2. */

#include <xmmintrin.h>

#ifndef _EMMINTRIN_H_INCLUDED
#define _EMMINTRIN_H_INCLUDED

#define _MM_SHUFFLE2(b, a) ((b) << 1 | (a))

#define __rcc_reverse_pd(a) _mm_shuffle_pd(a, a, _MM_SHUFFLE2(0, 1))
__RCC_FLOATING(d, __m128d, double, 2)
#define _mm_undefined_pd _mm_setzero_pd
#define _mm_set_pd1 _mm_set1_pd
#define _mm_load_pd1 _mm_load1_pd
#define _mm_store_pd1 _mm_store1_pd

__RCC_ZERO(_mm_setzero_si128, __m128i)
__RCC_SET(_mm, epi64x, __m128i, __v2di, long long, 2)
__RCC_SETS(_mm, epi32, __m128i, __v4si, int, 4)
__RCC_SETS(_mm, epi16, __m128i, __v8hi, short, 8)
__RCC_SETS(_mm, epi8, __m128i, __v16qi, char, 16)
#define _mm_undefined_si128 _mm_setzero_si128

typedef unsigned short __rcc_unaligned16 __attribute__((__aligned__(1)));
#define _mm_loadu_si16(p) _mm_cvtsi32_si128(*(const __rcc_unaligned16 *)(p))
#define _mm_storeu_si16(p, a) ((void)(*(__rcc_unaligned16 *)(p) = _mm_cvtsi128_si32(a)))

#define _mm_set_epi64(b, a) __rcc_join(a, b)
#define _mm_setr_epi64(a, b) __rcc_join(a, b)
#define _mm_set1_epi64(a) _mm_set1_epi64x(_mm_cvtm64_si64(a))
#define _mm_cvtpd_pi32(a) __rcc_low(_mm_cvtpd_epi32(a))
#define _mm_cvttpd_pi32(a) __rcc_low(_mm_cvttpd_epi32(a))
#define _mm_cvtpi32_pd(a) _mm_cvtepi32_pd(__rcc_widen(a))

#endif
