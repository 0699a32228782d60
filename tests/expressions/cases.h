/* The start of each program from a grammar. -DONLY=7 leaves out every case but f7. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef ONLY
#define WANTED(n) ((n) == ONLY)
#else
#define WANTED(n) 1
#endif

typedef signed char i8;
typedef unsigned char u8;
typedef short i16;
typedef unsigned short u16;
typedef int i32;
typedef unsigned u32;
typedef long long i64;
typedef unsigned long long u64;
typedef unsigned long address;

/* Two machine words, and one. */
#ifdef __SIZEOF_INT128__
typedef __int128 iwide;
typedef unsigned __int128 uwide;
typedef i64 iword;
typedef u64 uword;
#else
typedef i64 iwide;
typedef u64 uwide;
typedef i32 iword;
typedef u32 uword;
#endif

#ifdef __x86_64__
#define JUMP "jmp"
#else
#define JUMP "b"
#endif

#define NOINLINE __attribute__((noinline))
#define WIDTH(type) (8 * (int)sizeof(type))
#define WORD WIDTH(uword)
#define JOIN(high, low) ((uwide)(uword)(high) << WORD | (uword)(low))
#define FOLD(wide) ((uword)((uwide)(wide) >> WORD) * 0x9e3779b97f4a7c15 + (uword)(wide))
#define BURN if (--fuel < 0) return 99

struct pair { u32 first, second; };
struct record { u64 key; u16 low, high; u32 flag : 1, count : 13; i32 rest : 18; };
union cell { u8 b[32]; i16 h[16]; u32 w[8]; u64 l[4]; struct pair pairs[4]; struct record records[2]; };

u32 words[64], shared;
u8 bytes[256] __attribute__((aligned(8)));
u8 *kept;
static i16 halves[64];
static u64 longs[64], total, trace, state;
static union cell cells[2], lone;
static const u32 constants[64] = {3, 1, 4, 1, 5, 9, 2, 6, [40] = 77};
static int fuel, turn;

NOINLINE static u64 note(u64 value) { return trace = (trace ^ trace >> 29) * 0x100000001b3 + value; }
NOINLINE static void poke(void *place) { *(u8 *)place += 3; }
NOINLINE static void keep(void *place) { kept = place; }
NOINLINE static void poke_kept(void) { kept[1] ^= 0x55; }
NOINLINE static void disturb(void) { shared += 5, total ^= 9, words[1]++; }

/* Calls through these tell the compiler nothing. */
static u64 (*volatile far_note)(u64) = note;
static void (*volatile far_poke)(void *) = poke, (*volatile far_disturb)(void) = disturb;
static void *volatile laundry;
static void *launder(void *pointer) { return laundry = pointer, laundry; }

/* Neither the sign of a NaN nor its payload is promised. */
static inline u64 bits(double real)
{
    u64 result = 1;
    if (real == real) memcpy(&result, &real, sizeof real);
    return result ^ result >> 32;
}
#define BITS(x) _Generic((x) + 0, float: bits(x), double: bits(x), default: (u64)(x))

NOINLINE static double real(u64 choice)
{
    static const double special[8] = {0.0, -0.0, __builtin_nan(""), __builtin_inf(), -__builtin_inf(), 1, -1, 0.1};
    return choice & 8 ? (i16)(choice >> 4) / 4.0 : special[choice & 7];
}

/* Structures that travel in each kind of register, and in memory. */
#define VALUE(name, first, second) \
    typedef struct { first; second; } name; \
    static inline name make_##name(u64 x) { return (name){.m0 = (i16)x, .m1 = (i32)(x >> 3)}; } \
    static inline u64 fold_##name(name value) { return BITS(value.m0) * 7 + BITS(value.m1); }
VALUE(tiny, u8 m0, i16 m1)
VALUE(ints, i32 m0, u32 m1)
VALUE(two_words, u64 m0, i64 m1)
VALUE(floats, float m0, float m1)
VALUE(three_floats, float m0; float gap, float m1)
VALUE(doubles, double m0, double m1)
VALUE(mixed, float m0, i32 m1)
VALUE(split, i8 m0, double m1)
VALUE(fields, i32 m0 : 11, u32 m1 : 17)
VALUE(large, i64 m0; u32 gap[7], double m1)

static u64 draw(void)
{
    state = state * 6364136223846793005 + 1442695040888963407;
    return state ^ state >> 33;
}

/* Small, near the limit of some type, or anything. */
static u64 argument(void)
{
    static const u8 limits[8] = {7, 8, 15, 16, 31, 31, 32, 63};
    u32 choice = draw() >> 32;
    u64 near = (1ull << limits[choice >> 3 & 7]) + (choice >> 6 & 7) - 4;
    switch (choice & 7) {
    case 0: return choice >> 3 & 3;
    case 1: return (u64)(choice >> 3 & 31) - 12;
    case 2: case 3: return near;
    case 4: return -near;
    case 5: return draw() >> (choice >> 3 & 63);
    default: return draw();
    }
}

static void note_bytes(const void *start, int size)
{
    for (const u8 *at = start; size > 0; at += 8, size -= 8) {
        u64 word;
        memcpy(&word, at, 8);
        note(word);
    }
}

/* Every case starts from the same state, so that it gives the same result alone. */
NOINLINE static void run(u64 (*volatile function)(u64, u64, u64))
{
    state = trace = total = shared = 1;
    for (int i = 0; i < 256; i++) bytes[i] = draw();
    for (int i = 0; i < 64; i++) words[i] = argument(), halves[i] = argument(), longs[i] = argument();
    memcpy(cells, bytes, sizeof cells);
    memcpy(&lone, bytes + 99, sizeof lone);
    for (turn = 0; turn < 128; turn++) {
        u64 a = argument(), b = turn % 8 ? argument() : a + turn / 8 % 3 - 1, c = argument();
        fuel = 40;
        note(function(a, b, c));
        note(total + shared);
        if (turn % 16 != 15) continue;
        note_bytes(words, sizeof words), note_bytes(bytes, sizeof bytes), note_bytes(halves, sizeof halves);
        note_bytes(longs, sizeof longs), note_bytes(cells, sizeof cells), note_bytes(&lone, sizeof lone);
    }
    printf("%llx\n", trace);
    fflush(stdout);
}

