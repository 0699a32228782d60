/* SSSE3. */

#ifndef _TMMINTRIN_H_INCLUDED
#define _TMMINTRIN_H_INCLUDED

#include <pmmintrin.h>

__RCC_NARROWING(_mm_hadd_pi16, _mm_hadd_epi16)
__RCC_NARROWING(_mm_hadd_pi32, _mm_hadd_epi32)
__RCC_NARROWING(_mm_hadds_pi16, _mm_hadds_epi16)
__RCC_NARROWING(_mm_hsub_pi16, _mm_hsub_epi16)
__RCC_NARROWING(_mm_hsub_pi32, _mm_hsub_epi32)
__RCC_NARROWING(_mm_hsubs_pi16, _mm_hsubs_epi16)

/* With the operand in both halves, bit 3 of an index makes no difference. */
#define _mm_shuffle_pi8(a, order) __rcc_low(_mm_shuffle_epi8(_mm_set1_epi64(a), __rcc_widen(order)))
#define _mm_alignr_pi8(a, b, n) __rcc_low(_mm_alignr_epi8(_mm_setzero_si128(), __rcc_join(b, a), n))

#endif
