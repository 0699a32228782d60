/* What the x86 headers share.

   An intrinsic that is one instruction appears in no header: the compiler takes it from the
   instruction tables when a program uses it. The headers hold types, constants, and the intrinsics
   that are made of others. */

#ifndef __RCC_INTRINSICS_H
#define __RCC_INTRINSICS_H

#ifndef __x86_64__
#error "this header is for x86-64 only"
#endif

/* The compiler knows the intrinsics of the tables only where this name is declared. */
typedef void __rcc_intrinsics;

#define __RCC_INLINE static __inline__ __attribute__((__always_inline__))

#define __RCC_VECTOR(name, lane, size) typedef lane name __attribute__((__vector_size__(size)));

/* A type of the intrinsics, and its unaligned twin. */
#define __RCC_REGISTER(name, lane, size) \
    __RCC_VECTOR(name, lane, size) typedef name name##_u __attribute__((__aligned__(1)));

/* The vectors of `size` bytes under gcc's names, which count lanes of 8, 4, 2 and 1 bytes. */
#define __RCC_LANE_TYPES(size, q, d, w, b) \
    __RCC_VECTOR(__v##q##df, double, size) __RCC_VECTOR(__v##d##sf, float, size) \
    __RCC_VECTOR(__v##q##di, long long, size) __RCC_VECTOR(__v##q##du, unsigned long long, size) \
    __RCC_VECTOR(__v##d##si, int, size) __RCC_VECTOR(__v##d##su, unsigned, size) \
    __RCC_VECTOR(__v##w##hi, short, size) __RCC_VECTOR(__v##w##hu, unsigned short, size) \
    __RCC_VECTOR(__v##b##qi, char, size) __RCC_VECTOR(__v##b##qu, unsigned char, size) \
    __RCC_VECTOR(__v##b##qs, signed char, size)

/* Lists of names for lanes, each after `t`: rising as in memory, or falling as `set` takes them. */
#define __RCC_RISING2(t, p) t p##0, t p##1
#define __RCC_RISING4(t, p) __RCC_RISING2(t, p##0), __RCC_RISING2(t, p##1)
#define __RCC_RISING8(t, p) __RCC_RISING4(t, p##0), __RCC_RISING4(t, p##1)
#define __RCC_RISING16(t, p) __RCC_RISING8(t, p##0), __RCC_RISING8(t, p##1)
#define __RCC_RISING32(t, p) __RCC_RISING16(t, p##0), __RCC_RISING16(t, p##1)
#define __RCC_RISING64(t, p) __RCC_RISING32(t, p##0), __RCC_RISING32(t, p##1)
#define __RCC_FALLING2(t, p) t p##1, t p##0
#define __RCC_FALLING4(t, p) __RCC_FALLING2(t, p##1), __RCC_FALLING2(t, p##0)
#define __RCC_FALLING8(t, p) __RCC_FALLING4(t, p##1), __RCC_FALLING4(t, p##0)
#define __RCC_FALLING16(t, p) __RCC_FALLING8(t, p##1), __RCC_FALLING8(t, p##0)
#define __RCC_FALLING32(t, p) __RCC_FALLING16(t, p##1), __RCC_FALLING16(t, p##0)
#define __RCC_FALLING64(t, p) __RCC_FALLING32(t, p##1), __RCC_FALLING32(t, p##0)

/* `set`, `set1` and `setr` for `n` lanes. These are functions, since programs pass them macros
   that stand for several arguments. */
#define __RCC_SET(prefix, suffix, result, lanes, lane, n) \
    __RCC_INLINE result prefix##_set_##suffix(__RCC_FALLING##n(lane, __x)) \
    { return (result)(lanes){ __RCC_RISING##n(, __x) }; } \
    __RCC_INLINE result prefix##_set1_##suffix(lane __x) \
    { return (result)(__x - (lanes){ 0 }); }
#define __RCC_SETS(prefix, suffix, result, lanes, lane, n) \
    __RCC_SET(prefix, suffix, result, lanes, lane, n) \
    __RCC_INLINE result prefix##_setr_##suffix(__RCC_RISING##n(lane, __x)) \
    { return (result)(lanes){ __RCC_RISING##n(, __x) }; }

#define __RCC_ZERO(name, result) __RCC_INLINE result name(void) { return (result){ 0 }; }

#endif
