/* MMX. An `__m64` lies in the low half of an SSE register, so the x87's state is never touched. */

#ifndef _MMINTRIN_H_INCLUDED
#define _MMINTRIN_H_INCLUDED

#include <rcc_intrinsics.h>

__RCC_REGISTER(__m64, int, 8)
__RCC_VECTOR(__v1di, long long, 8)
__RCC_VECTOR(__v2si, int, 8)
__RCC_VECTOR(__v2sf, float, 8)
__RCC_VECTOR(__v4hi, short, 8)
__RCC_VECTOR(__v8qi, char, 8)

__RCC_ZERO(_mm_setzero_si64, __m64)
__RCC_SETS(_mm, pi32, __m64, __v2si, int, 2)
__RCC_SETS(_mm, pi16, __m64, __v4hi, short, 4)
__RCC_SETS(_mm, pi8, __m64, __v8qi, char, 8)

#define __rcc_widen(a) _mm_movpi64_epi64(a)
#define __rcc_low(a) _mm_movepi64_pi64(a)
#define __rcc_join(a, b) _mm_unpacklo_epi64(__rcc_widen(a), __rcc_widen(b))

/* An operation that halves the number of lanes works on both operands side by side. */
#define __RCC_NARROWING(name, wide) \
    __RCC_INLINE __m64 name(__m64 __a, __m64 __b) \
    { return __rcc_low(wide(__rcc_join(__a, __b), __rcc_widen(__a))); }
__RCC_NARROWING(_mm_packs_pi16, _mm_packs_epi16)
__RCC_NARROWING(_mm_packs_pi32, _mm_packs_epi32)
__RCC_NARROWING(_mm_packs_pu16, _mm_packus_epi16)

#define __RCC_UNPACK_HIGH(bits) \
    __RCC_INLINE __m64 _mm_unpackhi_pi##bits(__m64 __a, __m64 __b) \
    { return _mm_unpacklo_pi##bits(_mm_srli_si64(__a, 32), _mm_srli_si64(__b, 32)); }
__RCC_UNPACK_HIGH(8)
__RCC_UNPACK_HIGH(16)
__RCC_UNPACK_HIGH(32)

#define _mm_cvtsi64x_si64 _mm_cvtsi64_m64
#define _mm_set_pi64x _mm_cvtsi64_m64
#define _mm_cvtsi64_si64x _mm_cvtm64_si64
#define _m_packsswb _mm_packs_pi16
#define _m_packssdw _mm_packs_pi32
#define _m_packuswb _mm_packs_pu16
#define _m_punpckhbw _mm_unpackhi_pi8
#define _m_punpckhwd _mm_unpackhi_pi16
#define _m_punpckhdq _mm_unpackhi_pi32
#define _m_psllwi _mm_slli_pi16
#define _m_pslldi _mm_slli_pi32
#define _m_psllqi _mm_slli_si64
#define _m_psrawi _mm_srai_pi16
#define _m_psradi _mm_srai_pi32
#define _m_psrlwi _mm_srli_pi16
#define _m_psrldi _mm_srli_pi32
#define _m_psrlqi _mm_srli_si64

#endif
