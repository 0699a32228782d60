/* The intrinsics that work on general registers. */

#ifndef _X86GPRINTRIN_H_INCLUDED
#define _X86GPRINTRIN_H_INCLUDED

#include <rcc_intrinsics.h>

/* Bits. */

#define __bsfd(x) __builtin_ctz(x)
#define __bsfq(x) __builtin_ctzll(x)
#define __bsrd(x) (31 ^ __builtin_clz(x))
#define __bsrq(x) (63 ^ __builtin_clzll(x))
#define __bswapd(x) ((int)__builtin_bswap32(x))
#define __bswapq(x) ((long long)__builtin_bswap64(x))
#define __popcntd(x) __builtin_popcount(x)
#define __popcntq(x) ((long long)__builtin_popcountll(x))
#define _bit_scan_forward __bsfd
#define _bit_scan_reverse __bsrd
#define _bswap __bswapd
#define _bswap64 __bswapq
#define _popcnt32 __popcntd
#define _popcnt64 __popcntq
#define _mm_tzcnt_32(x) ((int)_tzcnt_u32(x))
#define _mm_tzcnt_64(x) ((long long)_tzcnt_u64(x))
#define __crc32b _mm_crc32_u8
#define __crc32w _mm_crc32_u16
#define __crc32d _mm_crc32_u32
#define __crc32q _mm_crc32_u64

#define __rcc_bit_range(start, length) ((unsigned char)(start) | (unsigned char)(length) << 8)
#define _bextr_u32(x, start, length) __bextr_u32(x, __rcc_bit_range(start, length))
#define _bextr_u64(x, start, length) __bextr_u64(x, __rcc_bit_range(start, length))

#define __RCC_ROTATIONS(letter, word, last) \
    __RCC_INLINE word __rol##letter(word __x, int __n) { return __x << (__n & last) | __x >> (-__n & last); } \
    __RCC_INLINE word __ror##letter(word __x, int __n) { return __x >> (__n & last) | __x << (-__n & last); }
__RCC_ROTATIONS(b, unsigned char, 7)
__RCC_ROTATIONS(w, unsigned short, 15)
__RCC_ROTATIONS(d, unsigned, 31)
__RCC_ROTATIONS(q, unsigned long long, 63)
#define _rotwl(x, n) __rolw(x, n)
#define _rotwr(x, n) __rorw(x, n)
#define _rotl(x, n) __rold(x, n)
#define _rotr(x, n) __rord(x, n)
#define _lrotl(x, n) __rolq(x, n)
#define _lrotr(x, n) __rorq(x, n)

/* Arithmetic on long numbers. */

#define __RCC_CARRYING(name, op, word) \
    __RCC_INLINE unsigned char name(unsigned char __carry, word __a, word __b, word *__result) \
    { \
        unsigned char __first = __builtin_##op##_overflow(__a, __b, &__a); \
        return __first | __builtin_##op##_overflow(__a, (word)(__carry != 0), __result); \
    }
__RCC_CARRYING(_addcarry_u32, add, unsigned)
__RCC_CARRYING(_subborrow_u32, sub, unsigned)
__RCC_CARRYING(_addcarry_u64, add, unsigned long long)
__RCC_CARRYING(_subborrow_u64, sub, unsigned long long)
#define _addcarryx_u32 _addcarry_u32
#define _addcarryx_u64 _addcarry_u64

#pragma GCC push_options
#pragma GCC target("bmi2")
__RCC_INLINE unsigned long long _mulx_u64(unsigned long long __a, unsigned long long __b, unsigned long long *__high)
{
    unsigned __int128 __product = (unsigned __int128)__a * __b;
    *__high = __product >> 64;
    return __product;
}
#pragma GCC pop_options

/* The instructions that have two results, or take fixed registers. */

#define __RCC_RANDOM_STEP(name, bits, word) \
    __RCC_INLINE int _##name##bits##_step(word *__result) \
    { \
        unsigned char __is_valid; \
        __asm__ __volatile__(#name " %0" : "=r"(*__result), "=@ccc"(__is_valid)); \
        return __is_valid; \
    }
#define __RCC_RANDOM(name) \
    __RCC_RANDOM_STEP(name, 16, unsigned short) __RCC_RANDOM_STEP(name, 32, unsigned) \
    __RCC_RANDOM_STEP(name, 64, unsigned long long)

#pragma GCC push_options
#pragma GCC target("rdrnd")
__RCC_RANDOM(rdrand)
#pragma GCC pop_options
#pragma GCC push_options
#pragma GCC target("rdseed")
__RCC_RANDOM(rdseed)
#pragma GCC pop_options

__RCC_INLINE unsigned long long __rdtscp(unsigned *__processor)
{
    unsigned __low, __high;
    __asm__ __volatile__("rdtscp" : "=a"(__low), "=d"(__high), "=c"(*__processor));
    return (unsigned long long)__high << 32 | __low;
}
#define _rdtscp(processor) __rdtscp(processor)
#define _rdpmc(counter) __rdpmc(counter)

__RCC_INLINE void _xsetbv(unsigned __register, unsigned long long __value)
{
    __asm__ __volatile__("xsetbv" : : "c"(__register), "a"(__value), "d"(__value >> 32));
}

#endif
