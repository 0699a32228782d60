/* AVX, AVX2, AVX-VNNI and F16C. */

#ifndef _AVXINTRIN_H_INCLUDED
#define _AVXINTRIN_H_INCLUDED

#include <smmintrin.h>

__RCC_REGISTER(__m256, float, 32)
__RCC_REGISTER(__m256d, double, 32)
__RCC_REGISTER(__m256i, long long, 32)
__RCC_LANE_TYPES(32, 4, 8, 16, 32)

#define _CMP_EQ_OQ 0x00
#define _CMP_LT_OS 0x01
#define _CMP_LE_OS 0x02
#define _CMP_UNORD_Q 0x03
#define _CMP_NEQ_UQ 0x04
#define _CMP_NLT_US 0x05
#define _CMP_NLE_US 0x06
#define _CMP_ORD_Q 0x07
#define _CMP_EQ_UQ 0x08
#define _CMP_NGE_US 0x09
#define _CMP_NGT_US 0x0a
#define _CMP_FALSE_OQ 0x0b
#define _CMP_NEQ_OQ 0x0c
#define _CMP_GE_OS 0x0d
#define _CMP_GT_OS 0x0e
#define _CMP_TRUE_UQ 0x0f
#define _CMP_EQ_OS 0x10
#define _CMP_LT_OQ 0x11
#define _CMP_LE_OQ 0x12
#define _CMP_UNORD_S 0x13
#define _CMP_NEQ_US 0x14
#define _CMP_NLT_UQ 0x15
#define _CMP_NLE_UQ 0x16
#define _CMP_ORD_S 0x17
#define _CMP_EQ_US 0x18
#define _CMP_NGE_UQ 0x19
#define _CMP_NGT_UQ 0x1a
#define _CMP_FALSE_OS 0x1b
#define _CMP_NEQ_OS 0x1c
#define _CMP_GE_OQ 0x1d
#define _CMP_GT_OQ 0x1e
#define _CMP_TRUE_US 0x1f

/* Between a vector and its halves. `kind` is in the names of the halves' intrinsics. */
#define __RCC_HALVES(letter, kind, wide_kind, cast, lane) \
    __RCC_ZERO(_mm256_setzero_##wide_kind, __m256##letter) \
    __RCC_INLINE __m256##letter _mm256_set_m128##letter(__m128##letter __high, __m128##letter __low) \
    { return _mm256_insertf128_##wide_kind(_mm256_cast##cast(__low), __high, 1); } \
    __RCC_INLINE __m256##letter _mm256_setr_m128##letter(__m128##letter __low, __m128##letter __high) \
    { return _mm256_set_m128##letter(__high, __low); } \
    __RCC_INLINE __m256##letter _mm256_zext##cast(__m128##letter __low) \
    { return _mm256_set_m128##letter(_mm_setzero_##kind(), __low); } \
    __RCC_INLINE __m256##letter _mm256_loadu2_m128##letter(const lane *__high, const lane *__low) \
    { return _mm256_set_m128##letter(_mm_loadu_##kind(__high), _mm_loadu_##kind(__low)); } \
    __RCC_INLINE void _mm256_storeu2_m128##letter(lane *__high, lane *__low, __m256##letter __a) \
    { \
        _mm_storeu_##kind(__low, _mm256_extractf128_##wide_kind(__a, 0)); \
        _mm_storeu_##kind(__high, _mm256_extractf128_##wide_kind(__a, 1)); \
    }

/* One lane, through the half that has it. A half has `n` lanes. */
#define __RCC_ONE_LANE(bits, lane, n) \
    __RCC_INLINE lane _mm256_extract_epi##bits(__m256i __a, int __at) \
    { return _mm_extract_epi##bits(_mm256_extractf128_si256(__a, __at / n), __at % n); } \
    __RCC_INLINE __m256i _mm256_insert_epi##bits(__m256i __a, lane __x, int __at) \
    { \
        __m128i __half = _mm256_extractf128_si256(__a, __at / n); \
        return _mm256_insertf128_si256(__a, _mm_insert_epi##bits(__half, __x, __at % n), __at / n); \
    }

#pragma GCC push_options
#pragma GCC target("avx")
__RCC_SETS(_mm256, ps, __m256, __m256, float, 8)
__RCC_SETS(_mm256, pd, __m256d, __m256d, double, 4)
__RCC_SETS(_mm256, epi64x, __m256i, __v4di, long long, 4)
__RCC_SETS(_mm256, epi32, __m256i, __v8si, int, 8)
__RCC_SETS(_mm256, epi16, __m256i, __v16hi, short, 16)
__RCC_SETS(_mm256, epi8, __m256i, __v32qi, char, 32)
__RCC_HALVES(, ps, ps, ps128_ps256, float)
__RCC_HALVES(d, pd, pd, pd128_pd256, double)
__RCC_HALVES(i, si128, si256, si128_si256, __m128i_u)
__RCC_ONE_LANE(8, int, 16)
__RCC_ONE_LANE(16, int, 8)
__RCC_ONE_LANE(32, int, 4)
__RCC_ONE_LANE(64, long long, 2)

#pragma GCC target("avx2")
__RCC_INLINE __m256i _mm256_broadcastsi128_si256(__m128i __a) { return _mm256_set_m128i(__a, __a); }
#pragma GCC pop_options

#define _mm256_undefined_ps _mm256_setzero_ps
#define _mm256_undefined_pd _mm256_setzero_pd
#define _mm256_undefined_si256 _mm256_setzero_si256
#define _mm_broadcastsi128_si256 _mm256_broadcastsi128_si256
#define _mm_broadcastsd_pd _mm_movedup_pd

#if defined __AVXVNNI__ && !(defined __AVX512VNNI__ && defined __AVX512VL__)
#define _mm_dpbusd_epi32 _mm_dpbusd_avx_epi32
#define _mm_dpbusds_epi32 _mm_dpbusds_avx_epi32
#define _mm_dpwssd_epi32 _mm_dpwssd_avx_epi32
#define _mm_dpwssds_epi32 _mm_dpwssds_avx_epi32
#define _mm256_dpbusd_epi32 _mm256_dpbusd_avx_epi32
#define _mm256_dpbusds_epi32 _mm256_dpbusds_avx_epi32
#define _mm256_dpwssd_epi32 _mm256_dpwssd_avx_epi32
#define _mm256_dpwssds_epi32 _mm256_dpwssds_avx_epi32
#endif

#define _cvtsh_ss(half) _mm_cvtss_f32(_mm_cvtph_ps(_mm_cvtsi32_si128((unsigned short)(half))))
#define _cvtss_sh(x, mode) ((unsigned short)_mm_cvtsi128_si32(_mm_cvtps_ph(_mm_set_ss(x), mode)))

#endif
