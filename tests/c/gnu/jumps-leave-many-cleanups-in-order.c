// flags: -fexceptions
#include "check.h"

static char trace[64];
static int length;
static void note(char *name) { trace[length++] = *name; }
static const char *taken(void) { return trace[length] = 0, length = 0, trace; }

#define GUARD(name) char name __attribute__((cleanup(note))) = #name[0]
#define FIVE(a, b, c, d, e) GUARD(a); GUARD(b); GUARD(c); GUARD(d); GUARD(e)

static int jumps(int way)
{
    GUARD(z);
    for (int round = 0; round < 2; round++) {
        GUARD(y);
    again:;
        volatile char array[way + 1];
        FIVE(a, b, c, d, e);
        array[way] = 1;
        if (way == 0) continue;
        if (way == 1) break;
        if (way == 2) return 20 + array[way];
        if (way == 3) { way = 1; goto again; }
        {
            FIVE(f, g, h, i, j);
            if (way == 4) goto inner;
            if (way == 5) goto out;
            if (way == 6) return ({ GUARD(k); if (round == 0) continue; 60; });
        }
        note("!");
    inner:
        return 40;
    }
    note("-");
out:
    return 0;
}

struct big { long of[8]; };
struct small { double x; int y; };
#define RETURNS(name, type, storage)            \
    storage type name(int early, type value)    \
    {                                           \
        FIVE(a, b, c, d, e);                    \
        if (early) return value;                \
        GUARD(f);                               \
        return value;                           \
    }
RETURNS(in_memory, struct big, static)
RETURNS(in_pieces, struct small, static)
RETURNS(wide, long double, static)
RETURNS(inlined, long long, static inline __attribute__((always_inline)))

int main(void)
{
    static const struct { int result; const char *trace; } expected[] = {
        {0, "edcbayedcbay-z"}, {0, "edcbay-z"}, {21, "edcbayz"}, {0, "edcbaedcbay-z"}, {40, "jihgfedcbayz"},
        {0, "jihgfedcbayz"}, {60, "kjihgfedcbaykjihgfedcbayz"}, {40, "jihgf!edcbayz"},
    };
    for (int way = 0; way < 8; way++) {
        CHECK_EQ(jumps(way), expected[way].result);
        CHECK_STR(taken(), expected[way].trace);
    }
    for (int early = 0; early < 2; early++) {
        CHECK_EQ(in_memory(early, (struct big){.of[7] = 7}).of[7], 7);
        CHECK_EQ(in_pieces(early, (struct small){1, 8}).y, 8);
        CHECK_DOUBLE(wide(early, 2.5), 2.5);
        CHECK_EQ(inlined(early, 1LL << 40), 1LL << 40);
        CHECK_STR(taken(), early ? "edcbaedcbaedcbaedcba" : "fedcbafedcbafedcbafedcba");
    }
}
