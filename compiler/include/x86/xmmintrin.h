/* SSE. */

#ifndef _XMMINTRIN_H_INCLUDED
#define _XMMINTRIN_H_INCLUDED

#include <mmintrin.h>
#if __STDC_HOSTED__
#include <mm_malloc.h>
#endif

__RCC_REGISTER(__m128, float, 16)
__RCC_REGISTER(__m128d, double, 16)
__RCC_REGISTER(__m128i, long long, 16)
__RCC_LANE_TYPES(16, 2, 4, 8, 16)

#define _MM_SHUFFLE(d, c, b, a) ((d) << 6 | (c) << 4 | (b) << 2 | (a))

/* What floats and doubles have alike; `t` is `s` or `d`. A scalar comparison keeps the upper lanes
   of its first operand, so exchanging the operands is not enough to turn it round. */
#define __RCC_TURNED(t, vector, name, opposite) \
    __RCC_INLINE vector _mm_##name##_s##t(vector __a, vector __b) \
    { return _mm_move_s##t(__a, _mm_##opposite##_s##t(__b, __a)); }
#define __RCC_FLOATING(t, vector, lane, n) \
    __RCC_ZERO(_mm_setzero_p##t, vector) \
    __RCC_SETS(_mm, p##t, vector, vector, lane, n) \
    __RCC_INLINE vector _mm_set_s##t(lane __x) { return (vector){ __x }; } \
    __RCC_INLINE vector _mm_load1_p##t(const lane *__p) { return _mm_set1_p##t(*__p); } \
    __RCC_INLINE void _mm_store1_p##t(lane *__p, vector __a) \
    { _mm_store_p##t(__p, _mm_shuffle_p##t(__a, __a, 0)); } \
    __RCC_INLINE vector _mm_loadr_p##t(const lane *__p) \
    { vector __a = _mm_load_p##t(__p); return __rcc_reverse_p##t(__a); } \
    __RCC_INLINE void _mm_storer_p##t(lane *__p, vector __a) \
    { _mm_store_p##t(__p, __rcc_reverse_p##t(__a)); } \
    __RCC_TURNED(t, vector, cmpgt, cmplt) __RCC_TURNED(t, vector, cmpge, cmple) \
    __RCC_TURNED(t, vector, cmpngt, cmpnlt) __RCC_TURNED(t, vector, cmpnge, cmpnle)

#define __rcc_reverse_ps(a) _mm_shuffle_ps(a, a, _MM_SHUFFLE(0, 1, 2, 3))
__RCC_FLOATING(s, __m128, float, 4)
#define _mm_undefined_ps _mm_setzero_ps
#define _mm_set_ps1 _mm_set1_ps
#define _mm_load_ps1 _mm_load1_ps
#define _mm_store_ps1 _mm_store1_ps

#define _MM_TRANSPOSE4_PS(a, b, c, d) \
    do { \
        __m128 __ab_low = _mm_unpacklo_ps(a, b), __ab_high = _mm_unpackhi_ps(a, b); \
        __m128 __cd_low = _mm_unpacklo_ps(c, d), __cd_high = _mm_unpackhi_ps(c, d); \
        (a) = _mm_movelh_ps(__ab_low, __cd_low), (b) = _mm_movehl_ps(__cd_low, __ab_low); \
        (c) = _mm_movelh_ps(__ab_high, __cd_high), (d) = _mm_movehl_ps(__cd_high, __ab_high); \
    } while (0)

/* Prefetching. Bit 2 of a hint says that the line will be written. */

enum _mm_hint {
    _MM_HINT_NTA, _MM_HINT_T2, _MM_HINT_T1, _MM_HINT_T0, _MM_HINT_ET1 = 6, _MM_HINT_ET0
};

__RCC_INLINE void _mm_prefetch(const void *__p, int __hint)
{
    if ((__hint & 3) == _MM_HINT_T0)
        __builtin_prefetch(__p);
    else if ((__hint & 3) == _MM_HINT_T1)
        __rcc_prefetcht1(__p);
    else if ((__hint & 3) == _MM_HINT_T2)
        __rcc_prefetcht2(__p);
    else
        __rcc_prefetchnta(__p);
}

/* The control and status register. */

#define _MM_EXCEPT_INVALID 0x0001
#define _MM_EXCEPT_DENORM 0x0002
#define _MM_EXCEPT_DIV_ZERO 0x0004
#define _MM_EXCEPT_OVERFLOW 0x0008
#define _MM_EXCEPT_UNDERFLOW 0x0010
#define _MM_EXCEPT_INEXACT 0x0020
#define _MM_EXCEPT_MASK 0x003f
#define _MM_MASK_INVALID 0x0080
#define _MM_MASK_DENORM 0x0100
#define _MM_MASK_DIV_ZERO 0x0200
#define _MM_MASK_OVERFLOW 0x0400
#define _MM_MASK_UNDERFLOW 0x0800
#define _MM_MASK_INEXACT 0x1000
#define _MM_MASK_MASK 0x1f80
#define _MM_ROUND_NEAREST 0x0000
#define _MM_ROUND_DOWN 0x2000
#define _MM_ROUND_UP 0x4000
#define _MM_ROUND_TOWARD_ZERO 0x6000
#define _MM_ROUND_MASK 0x6000
#define _MM_FLUSH_ZERO_OFF 0x0000
#define _MM_FLUSH_ZERO_ON 0x8000
#define _MM_FLUSH_ZERO_MASK 0x8000

__RCC_INLINE unsigned _mm_getcsr(void) { unsigned __csr; __rcc_stmxcsr(&__csr); return __csr; }
__RCC_INLINE void _mm_setcsr(unsigned __csr) { __rcc_ldmxcsr(&__csr); }

#define __rcc_get_field(field) (_mm_getcsr() & field)
#define __rcc_set_field(field, value) _mm_setcsr((_mm_getcsr() & ~field) | (value))
#define _MM_GET_EXCEPTION_STATE() __rcc_get_field(_MM_EXCEPT_MASK)
#define _MM_SET_EXCEPTION_STATE(value) __rcc_set_field(_MM_EXCEPT_MASK, value)
#define _MM_GET_EXCEPTION_MASK() __rcc_get_field(_MM_MASK_MASK)
#define _MM_SET_EXCEPTION_MASK(value) __rcc_set_field(_MM_MASK_MASK, value)
#define _MM_GET_ROUNDING_MODE() __rcc_get_field(_MM_ROUND_MASK)
#define _MM_SET_ROUNDING_MODE(value) __rcc_set_field(_MM_ROUND_MASK, value)
#define _MM_GET_FLUSH_ZERO_MODE() __rcc_get_field(_MM_FLUSH_ZERO_MASK)
#define _MM_SET_FLUSH_ZERO_MODE(value) __rcc_set_field(_MM_FLUSH_ZERO_MASK, value)

/* What SSE added to MMX. */

#define _mm_cvtps_pi32(a) __rcc_low(_mm_cvtps_epi32(_mm_movelh_ps(a, _mm_setzero_ps())))
#define _mm_cvttps_pi32(a) __rcc_low(_mm_cvttps_epi32(_mm_movelh_ps(a, _mm_setzero_ps())))
#define _mm_cvtpi32x2_ps(a, b) _mm_cvtepi32_ps(__rcc_join(a, b))
#define _mm_cvtpi32_ps(a, b) \
    _mm_shuffle_ps(_mm_cvtepi32_ps(__rcc_widen(b)), a, _MM_SHUFFLE(3, 2, 1, 0))
#define _mm_cvtpi16_ps(a) __builtin_convertvector((__v4hi)(a), __m128)
#define _mm_cvtpu16_ps(a) _mm_cvtepi32_ps(_mm_unpacklo_epi16(__rcc_widen(a), (__m128i){ 0 }))
#define _mm_cvtpi8_ps(a) _mm_cvtpi16_ps(_mm_srai_pi16(_mm_unpacklo_pi8(_mm_setzero_si64(), a), 8))
#define _mm_cvtpu8_ps(a) _mm_cvtpu16_ps(_mm_unpacklo_pi8(a, _mm_setzero_si64()))
#define _mm_cvtps_pi16(a) __rcc_low(_mm_packs_epi32(_mm_cvtps_epi32(a), (__m128i){ 0 }))
#define _mm_cvtps_pi8(a) _mm_packs_pi16(_mm_cvtps_pi16(a), _mm_setzero_si64())
#define _mm_movemask_pi8(a) _mm_movemask_epi8(__rcc_widen(a))
#define _mm_stream_pi(p, a) _mm_stream_si64(p, _mm_cvtm64_si64(a))

/* The SSE2 instruction would touch 16 bytes, of which the last 8 may not exist. */
__RCC_INLINE void _mm_maskmove_si64(__m64 __a, __m64 __mask, char *__p)
{
    int __lane;
    for (__lane = 0; __lane < 8; __lane++)
        if (((__v8qi)__mask)[__lane] & 0x80)
            __p[__lane] = ((__v8qi)__a)[__lane];
}

#define _mm_cvt_ps2pi _mm_cvtps_pi32
#define _mm_cvtt_ps2pi _mm_cvttps_pi32
#define _mm_cvt_pi2ps _mm_cvtpi32_ps
#define _m_pmovmskb _mm_movemask_pi8
#define _m_maskmovq _mm_maskmove_si64

/* As with gcc, SSE2 comes along. */
#include <emmintrin.h>

#endif
