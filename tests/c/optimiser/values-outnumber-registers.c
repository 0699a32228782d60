/* Each function has more live values than any target has registers, or moves them in a cycle. It is
   compiled twice, and the copy that is never optimised says what the other must return. */
#include "check.h"

typedef unsigned long word;

#define TWICE(type, name, parameters, ...)                                                         \
    __attribute__((noinline)) static type name parameters __VA_ARGS__                              \
    __attribute__((noinline, optimize("O0"))) static type name##_plain parameters __VA_ARGS__
#define AGREE(name, ...) CHECK(name(__VA_ARGS__) == name##_plain(__VA_ARGS__))

#define EIGHT(f, p) f(p##0) f(p##1) f(p##2) f(p##3) f(p##4) f(p##5) f(p##6) f(p##7)
#define EACH(f) EIGHT(f, a) EIGHT(f, b) EIGHT(f, c) EIGHT(f, d) EIGHT(f, e)
#define DECLARE(v) word v = seed = seed * 69069 + 1;
#define STIR(v) v = (v << 3 | v >> 7) - seed, seed ^= v;
#define FOLD(v) seed = seed * 31 + v;
#define DECLARE_FLOAT(v) double v = (seed = seed * 69069 + 1) % 64;
#define STIR_FLOAT(v) v = last - v, last = v > 100 || v < -100 ? 1 : v;
#define FOLD_FLOAT(v) seed = seed * 31 + (long)v;

static volatile word sink;

__attribute__((noinline)) static word opaque(word value)
{
    sink = value;
    return sink;
}

TWICE(word, rare_call, (word seed, int turns), {
    EACH(DECLARE)
    for (int i = 0; i < turns; i++) {
        EACH(STIR)
        if (__builtin_expect(seed % 5 == 0, 0))
            b3 += opaque(a1), seed += opaque(e7);
    }
    EACH(FOLD)
    return seed;
})

TWICE(word, floats, (word seed, int turns), {
    EACH(DECLARE_FLOAT)
    double last = 3;
    for (int i = 0; i < turns; i++) {
        EACH(STIR_FLOAT)
        if (i & 1)
            c2 += opaque(i);
    }
    EACH(FOLD_FLOAT)
    return seed;
})

/* Shifts, quotients and wide constants each insist on a register that something else is in. */
TWICE(word, fixed_registers, (word seed, int turns), {
    EIGHT(DECLARE, a) EIGHT(DECLARE, b)
    for (int i = 0; i < turns; i++) {
        a0 += a1 << (a2 & 31), a3 ^= a4 / (a5 | 1), a6 += a4 % (a7 | 1);
        b0 = b1 - b0 * 11, b2 ^= (word)0x123456789abcdef1, b3 += b4 < b5, b6 |= (word)1 << (b7 & 31);
        a2 = a2 >> (a2 & 7), b7 += b0 / 10, b4 = b5 - b4, a4 += (word)(double)(b2 & 0xffff);
    }
    EIGHT(FOLD, a) EIGHT(FOLD, b)
    return seed;
})

#define ROTATE(p, q) p##0 = p##1, p##1 = p##2, p##2 = p##3, p##3 = p##4, p##4 = p##5, p##5 = p##6, p##6 = p##7, p##7 = q
TWICE(word, rotation, (word seed, int turns), {
    EIGHT(DECLARE, a) EIGHT(DECLARE, b)
    while (turns--) {
        word first = a0;
        ROTATE(a, b0), ROTATE(b, first);
    }
    EIGHT(FOLD, a) EIGHT(FOLD, b)
    return seed;
})

TWICE(word, two_ways_in, (word seed, int turns), {
    EIGHT(DECLARE, a) EIGHT(DECLARE, b) EIGHT(DECLARE, c)
    if (turns & 1)
        goto middle;
    do {
        EIGHT(STIR, a)
        c1 += opaque(b2);
    middle:
        EIGHT(STIR, b)
        switch (seed % 8) {
        case 0: a0 = opaque(c0); /* fall through */
        case 1: case 5: EIGHT(STIR, c) /* fall through */
        case 2: c3 += a3; continue;
        case 3: b1 = opaque(c7); break;
        case 4: goto middle;
        }
        c5 ^= b5;
    } while (turns-- > 0);
    EIGHT(FOLD, a) EIGHT(FOLD, b) EIGHT(FOLD, c)
    return seed;
})

TWICE(word, threaded, (word seed, const char *code), {
    static void *const table[] = {&&stop, &&stir, &&call, &&swap};
    EIGHT(DECLARE, a) EIGHT(DECLARE, b)
    goto *table[*code++ - '0'];
call:
    a2 = opaque(b2 + a2);
stir:
    EIGHT(STIR, a) EIGHT(STIR, b)
    goto *table[*code++ - '0'];
swap:
    seed = a0, a0 = b0, b0 = seed;
    goto *table[*code++ - '0'];
stop:
    EIGHT(FOLD, a) EIGHT(FOLD, b)
    return seed;
})

#define PARAMETER(v) word v,
#define ARGUMENT(v) opaque(sizeof #v + #v[1] * #v[0]),
TWICE(word, on_the_stack, (EIGHT(PARAMETER, a) EIGHT(PARAMETER, b) word seed), {
    if (a0 == seed)
        return a1;
    for (int i = 0; i < 3; i++) {
        b6 += opaque(b7);
        EIGHT(FOLD, a) EIGHT(FOLD, b)
    }
    return seed;
})

TWICE(word, quick_way_out, (word a, word b, word c), {
    word result = b;
    if (a > 3 && b != 7)
        result = opaque(a) + opaque(b) * c + a;
    return result + c;
})

int main(void)
{
    for (int i = 0; i < 20; i++) {
        word seed = opaque(i * 77777);
        AGREE(rare_call, seed, i);
        AGREE(floats, seed, i);
        AGREE(fixed_registers, seed, i);
        AGREE(rotation, seed, i);
        AGREE(two_ways_in, seed, i);
        AGREE(threaded, seed, "123312213321123231320" + i);
        AGREE(on_the_stack, EIGHT(ARGUMENT, a) EIGHT(ARGUMENT, b) i ? seed : 3 + 'a' * '0');
        AGREE(quick_way_out, i, 10 - i, seed);
    }
}
