/* AVX-512. Most of it is macros here, which cost nothing until they are used. */

#ifndef _AVX512FINTRIN_H_INCLUDED
#define _AVX512FINTRIN_H_INCLUDED

#include <avxintrin.h>

__RCC_REGISTER(__m512, float, 64)
__RCC_REGISTER(__m512d, double, 64)
__RCC_REGISTER(__m512i, long long, 64)
__RCC_LANE_TYPES(64, 8, 16, 32, 64)

typedef unsigned char __mmask8;
typedef unsigned short __mmask16;
typedef unsigned __mmask32;
typedef unsigned long long __mmask64;

/* The orders of `_mm512_shuffle_epi32`, from _MM_PERM_AAAA to _MM_PERM_DDDD. */
#define __RCC_ORDERS4(p) p##A, p##B, p##C, p##D
#define __RCC_ORDERS16(p) \
    __RCC_ORDERS4(p##A), __RCC_ORDERS4(p##B), __RCC_ORDERS4(p##C), __RCC_ORDERS4(p##D)
#define __RCC_ORDERS64(p) \
    __RCC_ORDERS16(p##A), __RCC_ORDERS16(p##B), __RCC_ORDERS16(p##C), __RCC_ORDERS16(p##D)
typedef enum {
    __RCC_ORDERS64(_MM_PERM_A), __RCC_ORDERS64(_MM_PERM_B),
    __RCC_ORDERS64(_MM_PERM_C), __RCC_ORDERS64(_MM_PERM_D)
} _MM_PERM_ENUM;

typedef enum {
    _MM_MANT_NORM_1_2, _MM_MANT_NORM_p5_2, _MM_MANT_NORM_p5_1, _MM_MANT_NORM_p75_1p5
} _MM_MANTISSA_NORM_ENUM;
typedef enum { _MM_MANT_SIGN_src, _MM_MANT_SIGN_zero, _MM_MANT_SIGN_nan } _MM_MANTISSA_SIGN_ENUM;
typedef enum { _MM_TERNLOG_A = 0xf0, _MM_TERNLOG_B = 0xcc, _MM_TERNLOG_C = 0xaa } _MM_TERNLOG_ENUM;

#define _MM_CMPINT_EQ 0
#define _MM_CMPINT_LT 1
#define _MM_CMPINT_LE 2
#define _MM_CMPINT_UNUSED 3
#define _MM_CMPINT_NE 4
#define _MM_CMPINT_NLT 5
#define _MM_CMPINT_GE 5
#define _MM_CMPINT_NLE 6
#define _MM_CMPINT_GT 6

/* Four lanes, over and over. */
#define __RCC_SET4(suffix, result, lane, repeat) \
    __RCC_INLINE result _mm512_set4_##suffix(__RCC_FALLING4(lane, __x)) \
    { return _mm512_set_##suffix(repeat(__RCC_FALLING4(, __x))); } \
    __RCC_INLINE result _mm512_setr4_##suffix(__RCC_RISING4(lane, __x)) \
    { return _mm512_set4_##suffix(__RCC_FALLING4(, __x)); }
#define __RCC_TWICE(...) __VA_ARGS__, __VA_ARGS__
#define __RCC_FOUR_TIMES(...) __RCC_TWICE(__RCC_TWICE(__VA_ARGS__))

#pragma GCC push_options
#pragma GCC target("avx512f")
__RCC_ZERO(_mm512_setzero_ps, __m512)
__RCC_ZERO(_mm512_setzero_pd, __m512d)
__RCC_ZERO(_mm512_setzero_si512, __m512i)
__RCC_SETS(_mm512, ps, __m512, __m512, float, 16)
__RCC_SETS(_mm512, pd, __m512d, __m512d, double, 8)
__RCC_SETS(_mm512, epi64, __m512i, __v8di, long long, 8)
__RCC_SETS(_mm512, epi32, __m512i, __v16si, int, 16)
__RCC_SET(_mm512, epi16, __m512i, __v32hi, short, 32)
__RCC_SET(_mm512, epi8, __m512i, __v64qi, char, 64)
__RCC_SET4(ps, __m512, float, __RCC_FOUR_TIMES)
__RCC_SET4(pd, __m512d, double, __RCC_TWICE)
__RCC_SET4(epi32, __m512i, int, __RCC_FOUR_TIMES)
__RCC_SET4(epi64, __m512i, long long, __RCC_TWICE)
#pragma GCC pop_options

#define _mm512_setzero _mm512_setzero_ps
#define _mm512_setzero_epi32 _mm512_setzero_si512
#define _mm512_undefined _mm512_setzero_ps
#define _mm512_undefined_ps _mm512_setzero_ps
#define _mm512_undefined_pd _mm512_setzero_pd
#define _mm512_undefined_epi32 _mm512_setzero_si512
#define _mm512_undefined_si512 _mm512_setzero_si512

#define _mm512_zextps128_ps512(a) _mm512_insertf32x4(_mm512_setzero_ps(), a, 0)
#define _mm512_zextpd128_pd512(a) ((__m512d)_mm512_zextps128_ps512(_mm_castpd_ps(a)))
#define _mm512_zextsi128_si512(a) _mm512_inserti32x4(_mm512_setzero_si512(), a, 0)
#define _mm512_zextps256_ps512(a) ((__m512)_mm512_zextpd256_pd512(_mm256_castps_pd(a)))
#define _mm512_zextpd256_pd512(a) _mm512_insertf64x4(_mm512_setzero_pd(), a, 0)
#define _mm512_zextsi256_si512(a) _mm512_inserti64x4(_mm512_setzero_si512(), a, 0)

#define _mm512_mullox_epi64(a, b) ((__m512i)((__v8du)(a) * (__v8du)(b)))
#define _mm512_mask_mullox_epi64(old, k, a, b) _mm512_mask_mov_epi64(old, k, _mm512_mullox_epi64(a, b))
#define _mm512_abs_ps(a) ((__m512)((__v16su)(a) & ~0u >> 1))
#define _mm512_abs_pd(a) ((__m512d)((__v8du)(a) & ~0ull >> 1))
#define _mm512_mask_abs_ps(old, k, a) _mm512_mask_mov_ps(old, k, _mm512_abs_ps(a))
#define _mm512_mask_abs_pd(old, k, a) _mm512_mask_mov_pd(old, k, _mm512_abs_pd(a))
#define _mm_comi_round_ss(a, b, test, mode) ((int)_mm_cmp_round_ss_mask(a, b, test, mode))
#define _mm_comi_round_sd(a, b, test, mode) ((int)_mm_cmp_round_sd_mask(a, b, test, mode))

/* Broadcasts of 16 and 32 bytes, whose instructions read only memory. */

#define __rcc_repeat(prefix, lanes, cast, a, order) \
    __extension__({ __auto_type __wide = prefix##_cast##cast(a); prefix##_shuffle_##lanes(__wide, __wide, order); })
#define _mm256_broadcast_f32x4(a) __rcc_repeat(_mm256, f32x4, ps128_ps256, a, 0)
#define _mm256_broadcast_f64x2(a) __rcc_repeat(_mm256, f64x2, pd128_pd256, a, 0)
#define _mm256_broadcast_i32x4(a) __rcc_repeat(_mm256, i32x4, si128_si256, a, 0)
#define _mm256_broadcast_i64x2(a) __rcc_repeat(_mm256, i64x2, si128_si256, a, 0)
#define _mm512_broadcast_f32x4(a) __rcc_repeat(_mm512, f32x4, ps128_ps512, a, 0)
#define _mm512_broadcast_f64x2(a) __rcc_repeat(_mm512, f64x2, pd128_pd512, a, 0)
#define _mm512_broadcast_i32x4(a) __rcc_repeat(_mm512, i32x4, si128_si512, a, 0)
#define _mm512_broadcast_i64x2(a) __rcc_repeat(_mm512, i64x2, si128_si512, a, 0)
#define _mm512_broadcast_f32x8(a) __rcc_repeat(_mm512, f32x4, ps256_ps512, a, 0x44)
#define _mm512_broadcast_f64x4(a) __rcc_repeat(_mm512, f64x2, pd256_pd512, a, 0x44)
#define _mm512_broadcast_i32x8(a) __rcc_repeat(_mm512, i32x4, si256_si512, a, 0x44)
#define _mm512_broadcast_i64x4(a) __rcc_repeat(_mm512, i64x2, si256_si512, a, 0x44)

#define _mm256_mask_broadcast_f32x4(old, k, a) _mm256_mask_mov_ps(old, k, _mm256_broadcast_f32x4(a))
#define _mm256_mask_broadcast_f64x2(old, k, a) _mm256_mask_mov_pd(old, k, _mm256_broadcast_f64x2(a))
#define _mm256_mask_broadcast_i32x4(old, k, a) _mm256_mask_mov_epi32(old, k, _mm256_broadcast_i32x4(a))
#define _mm256_mask_broadcast_i64x2(old, k, a) _mm256_mask_mov_epi64(old, k, _mm256_broadcast_i64x2(a))
#define _mm512_mask_broadcast_f32x4(old, k, a) _mm512_mask_mov_ps(old, k, _mm512_broadcast_f32x4(a))
#define _mm512_mask_broadcast_f64x2(old, k, a) _mm512_mask_mov_pd(old, k, _mm512_broadcast_f64x2(a))
#define _mm512_mask_broadcast_i32x4(old, k, a) _mm512_mask_mov_epi32(old, k, _mm512_broadcast_i32x4(a))
#define _mm512_mask_broadcast_i64x2(old, k, a) _mm512_mask_mov_epi64(old, k, _mm512_broadcast_i64x2(a))
#define _mm512_mask_broadcast_f32x8(old, k, a) _mm512_mask_mov_ps(old, k, _mm512_broadcast_f32x8(a))
#define _mm512_mask_broadcast_f64x4(old, k, a) _mm512_mask_mov_pd(old, k, _mm512_broadcast_f64x4(a))
#define _mm512_mask_broadcast_i32x8(old, k, a) _mm512_mask_mov_epi32(old, k, _mm512_broadcast_i32x8(a))
#define _mm512_mask_broadcast_i64x4(old, k, a) _mm512_mask_mov_epi64(old, k, _mm512_broadcast_i64x4(a))

#define _mm256_maskz_broadcast_f32x4(k, a) _mm256_maskz_mov_ps(k, _mm256_broadcast_f32x4(a))
#define _mm256_maskz_broadcast_f64x2(k, a) _mm256_maskz_mov_pd(k, _mm256_broadcast_f64x2(a))
#define _mm256_maskz_broadcast_i32x4(k, a) _mm256_maskz_mov_epi32(k, _mm256_broadcast_i32x4(a))
#define _mm256_maskz_broadcast_i64x2(k, a) _mm256_maskz_mov_epi64(k, _mm256_broadcast_i64x2(a))
#define _mm512_maskz_broadcast_f32x4(k, a) _mm512_maskz_mov_ps(k, _mm512_broadcast_f32x4(a))
#define _mm512_maskz_broadcast_f64x2(k, a) _mm512_maskz_mov_pd(k, _mm512_broadcast_f64x2(a))
#define _mm512_maskz_broadcast_i32x4(k, a) _mm512_maskz_mov_epi32(k, _mm512_broadcast_i32x4(a))
#define _mm512_maskz_broadcast_i64x2(k, a) _mm512_maskz_mov_epi64(k, _mm512_broadcast_i64x2(a))
#define _mm512_maskz_broadcast_f32x8(k, a) _mm512_maskz_mov_ps(k, _mm512_broadcast_f32x8(a))
#define _mm512_maskz_broadcast_f64x4(k, a) _mm512_maskz_mov_pd(k, _mm512_broadcast_f64x4(a))
#define _mm512_maskz_broadcast_i32x8(k, a) _mm512_maskz_mov_epi32(k, _mm512_broadcast_i32x8(a))
#define _mm512_maskz_broadcast_i64x4(k, a) _mm512_maskz_mov_epi64(k, _mm512_broadcast_i64x4(a))

/* Reductions. Each step combines the vector with itself, its parts exchanged: halves, quarters and
   so on down to lanes. Under a mask, the lanes that are left out hold the operation's identity. */

#define __rcc_across_blocks(vector, op, order) \
    __r = (__m512i)op((vector)_mm512_shuffle_i64x2(__r, __r, order), (vector)__r)
#define __rcc_within_blocks(vector, op, order) \
    __r = (__m512i)op((vector)__r, (vector)_mm512_shuffle_epi32(__r, order))
#define __rcc_reduce(vector, lanes, op, a) \
    __extension__({ \
        __m512i __r = (__m512i)(a); \
        __rcc_across_blocks(vector, op, _MM_PERM_BADC); \
        __rcc_across_blocks(vector, op, _MM_PERM_CDAB); \
        __rcc_within_blocks(vector, op, _MM_PERM_BADC); \
        if (sizeof((lanes)__r)[0] == 4) \
            __rcc_within_blocks(vector, op, _MM_PERM_CDAB); \
        ((lanes)__r)[0]; \
    })
#define __rcc_reduce_masked(name, suffix, identity, k, a) \
    _mm512_reduce_##name(_mm512_mask_mov_##suffix(_mm512_set1_##suffix(identity), k, a))

#define _mm512_reduce_add_ps(a) __rcc_reduce(__m512, __v16sf, _mm512_add_ps, a)
#define _mm512_reduce_mul_ps(a) __rcc_reduce(__m512, __v16sf, _mm512_mul_ps, a)
#define _mm512_reduce_min_ps(a) __rcc_reduce(__m512, __v16sf, _mm512_min_ps, a)
#define _mm512_reduce_max_ps(a) __rcc_reduce(__m512, __v16sf, _mm512_max_ps, a)
#define _mm512_reduce_add_pd(a) __rcc_reduce(__m512d, __v8df, _mm512_add_pd, a)
#define _mm512_reduce_mul_pd(a) __rcc_reduce(__m512d, __v8df, _mm512_mul_pd, a)
#define _mm512_reduce_min_pd(a) __rcc_reduce(__m512d, __v8df, _mm512_min_pd, a)
#define _mm512_reduce_max_pd(a) __rcc_reduce(__m512d, __v8df, _mm512_max_pd, a)
#define _mm512_reduce_add_epi32(a) __rcc_reduce(__m512i, __v16si, _mm512_add_epi32, a)
#define _mm512_reduce_mul_epi32(a) __rcc_reduce(__m512i, __v16si, _mm512_mullo_epi32, a)
#define _mm512_reduce_and_epi32(a) __rcc_reduce(__m512i, __v16si, _mm512_and_epi32, a)
#define _mm512_reduce_or_epi32(a) __rcc_reduce(__m512i, __v16si, _mm512_or_epi32, a)
#define _mm512_reduce_min_epi32(a) __rcc_reduce(__m512i, __v16si, _mm512_min_epi32, a)
#define _mm512_reduce_max_epi32(a) __rcc_reduce(__m512i, __v16si, _mm512_max_epi32, a)
#define _mm512_reduce_min_epu32(a) __rcc_reduce(__m512i, __v16su, _mm512_min_epu32, a)
#define _mm512_reduce_max_epu32(a) __rcc_reduce(__m512i, __v16su, _mm512_max_epu32, a)
#define _mm512_reduce_add_epi64(a) __rcc_reduce(__m512i, __v8di, _mm512_add_epi64, a)
#define _mm512_reduce_mul_epi64(a) __rcc_reduce(__m512i, __v8di, _mm512_mullox_epi64, a)
#define _mm512_reduce_and_epi64(a) __rcc_reduce(__m512i, __v8di, _mm512_and_epi64, a)
#define _mm512_reduce_or_epi64(a) __rcc_reduce(__m512i, __v8di, _mm512_or_epi64, a)
#define _mm512_reduce_min_epi64(a) __rcc_reduce(__m512i, __v8di, _mm512_min_epi64, a)
#define _mm512_reduce_max_epi64(a) __rcc_reduce(__m512i, __v8di, _mm512_max_epi64, a)
#define _mm512_reduce_min_epu64(a) __rcc_reduce(__m512i, __v8du, _mm512_min_epu64, a)
#define _mm512_reduce_max_epu64(a) __rcc_reduce(__m512i, __v8du, _mm512_max_epu64, a)

#define _mm512_mask_reduce_add_ps(k, a) __rcc_reduce_masked(add_ps, ps, 0, k, a)
#define _mm512_mask_reduce_mul_ps(k, a) __rcc_reduce_masked(mul_ps, ps, 1, k, a)
#define _mm512_mask_reduce_min_ps(k, a) __rcc_reduce_masked(min_ps, ps, __builtin_inf(), k, a)
#define _mm512_mask_reduce_max_ps(k, a) __rcc_reduce_masked(max_ps, ps, -__builtin_inf(), k, a)
#define _mm512_mask_reduce_add_pd(k, a) __rcc_reduce_masked(add_pd, pd, 0, k, a)
#define _mm512_mask_reduce_mul_pd(k, a) __rcc_reduce_masked(mul_pd, pd, 1, k, a)
#define _mm512_mask_reduce_min_pd(k, a) __rcc_reduce_masked(min_pd, pd, __builtin_inf(), k, a)
#define _mm512_mask_reduce_max_pd(k, a) __rcc_reduce_masked(max_pd, pd, -__builtin_inf(), k, a)
#define _mm512_mask_reduce_add_epi32(k, a) __rcc_reduce_masked(add_epi32, epi32, 0, k, a)
#define _mm512_mask_reduce_mul_epi32(k, a) __rcc_reduce_masked(mul_epi32, epi32, 1, k, a)
#define _mm512_mask_reduce_and_epi32(k, a) __rcc_reduce_masked(and_epi32, epi32, -1, k, a)
#define _mm512_mask_reduce_or_epi32(k, a) __rcc_reduce_masked(or_epi32, epi32, 0, k, a)
#define _mm512_mask_reduce_min_epi32(k, a) __rcc_reduce_masked(min_epi32, epi32, __INT_MAX__, k, a)
#define _mm512_mask_reduce_max_epi32(k, a) __rcc_reduce_masked(max_epi32, epi32, ~__INT_MAX__, k, a)
#define _mm512_mask_reduce_min_epu32(k, a) __rcc_reduce_masked(min_epu32, epi32, -1, k, a)
#define _mm512_mask_reduce_max_epu32(k, a) __rcc_reduce_masked(max_epu32, epi32, 0, k, a)
#define _mm512_mask_reduce_add_epi64(k, a) __rcc_reduce_masked(add_epi64, epi64, 0, k, a)
#define _mm512_mask_reduce_mul_epi64(k, a) __rcc_reduce_masked(mul_epi64, epi64, 1, k, a)
#define _mm512_mask_reduce_and_epi64(k, a) __rcc_reduce_masked(and_epi64, epi64, -1, k, a)
#define _mm512_mask_reduce_or_epi64(k, a) __rcc_reduce_masked(or_epi64, epi64, 0, k, a)
#define _mm512_mask_reduce_min_epi64(k, a) __rcc_reduce_masked(min_epi64, epi64, __LONG_MAX__, k, a)
#define _mm512_mask_reduce_max_epi64(k, a) __rcc_reduce_masked(max_epi64, epi64, ~__LONG_MAX__, k, a)
#define _mm512_mask_reduce_min_epu64(k, a) __rcc_reduce_masked(min_epu64, epi64, -1, k, a)
#define _mm512_mask_reduce_max_epu64(k, a) __rcc_reduce_masked(max_epu64, epi64, 0, k, a)

/* A mask is an integer. */

#define _mm512_int2mask(x) ((__mmask16)(x))
#define _mm512_mask2int(k) ((int)(__mmask16)(k))
#define _mm512_kmov(k) ((__mmask16)(k))
#define _cvtmask8_u32(k) ((__mmask32)(__mmask8)(k))
#define _cvtu32_mask8(x) ((__mmask8)(x))
#define _cvtmask16_u32(k) ((__mmask32)(__mmask16)(k))
#define _cvtu32_mask16(x) ((__mmask16)(x))
#define _cvtmask32_u32(k) ((__mmask32)(__mmask32)(k))
#define _cvtu32_mask32(x) ((__mmask32)(x))
#define _cvtmask64_u64(k) ((__mmask64)(__mmask64)(k))
#define _cvtu64_mask64(x) ((__mmask64)(x))

#define __RCC_MASK_TEST(test, bits) \
    __RCC_INLINE unsigned char _##test##_mask##bits##_u8(__mmask##bits __a, __mmask##bits __b, unsigned char *__carry) \
    { *__carry = _##test##c_mask##bits##_u8(__a, __b); return _##test##z_mask##bits##_u8(__a, __b); }
#define __RCC_MASK(bits) \
    __RCC_INLINE __mmask##bits _load_mask##bits(const __mmask##bits *__p) { return *__p; } \
    __RCC_INLINE void _store_mask##bits(__mmask##bits *__p, __mmask##bits __k) { *__p = __k; } \
    __RCC_MASK_TEST(ktest, bits) __RCC_MASK_TEST(kortest, bits)
__RCC_MASK(8)
__RCC_MASK(16)
__RCC_MASK(32)
__RCC_MASK(64)

#endif
