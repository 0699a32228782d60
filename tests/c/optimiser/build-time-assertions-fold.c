// levels: -O1 -O2
// flags: -w
// The ways in which the Linux kernel asks the optimiser for proofs.
#include "check.h"
#include "proof.h"

#define ALWAYS static inline __attribute__((always_inline))

typedef struct { unsigned long bits; } entry;
typedef struct { unsigned short low, high; } range;
volatile unsigned unknown = 5;

static inline entry make_entry(unsigned long bits) { return (entry){bits}; }
static inline int is_huge(entry e) { return 0; }
static inline int has_flag(entry e, unsigned long flag) { return (e.bits & flag) != 0; }
static inline unsigned width(range r) { return r.high - r.low; }
static inline __attribute__((const)) int log_at_run_time(unsigned n) { return 31 - __builtin_clz(n); }
#define LOG(n) (__builtin_constant_p(n) ? ((n) < 2 ? 0 : 63 - __builtin_clzll(n)) : log_at_run_time(n))

ALWAYS unsigned prepare(unsigned mask, unsigned value) {
    PROVE(__builtin_constant_p(mask));
    PROVE(mask != 0);
    PROVE(__builtin_constant_p(value) ? !(~(mask >> __builtin_ctz(mask)) & value) : 1);
    return value << __builtin_ctz(mask) & mask;
}

ALWAYS int size_class(unsigned long size) {
    if (size <= 8) return 3;
    if (size <= 16) return 4;
    if (size <= 32) return 5;
    PROVE(0);
}

ALWAYS long read_sized(const void *from, int size) {
    switch (size) {
    case 1: return *(const char *)from;
    case 4: return *(const int *)from;
    default: PROVE(0);
    }
}

ALWAYS int copies_within(const void *to, unsigned long count) {
    long room = __builtin_object_size(to, 0);
    if (room >= 0 && __builtin_constant_p(count)) PROVE(count <= room);
    return room;
}

static void constant_locals(void) {
    const int shift = 4, mask = (1 << shift) - 1;
    const range span = {2, 9};
    const int table[] = {3, 5, 8};
    static const struct { const char *name; int id; } names[] = {{"one", 1}, {"three", 3}};
    PROVE(mask == 15 && LOG(mask + 1) == shift);
    PROVE(span.high - span.low == 7 && table[2] == 8);
    PROVE(names[1].id == 3 && names[1].name[2] == 'r');
    PROVE(__builtin_strlen(names[1].name) == 5);
}

static void large_locals(void) {
    const char squares[] = {0, 1, 4, 9, 16, 25, 36, 49, 64, 81, 100, 121, 1, 2, 3, 4, 5, 6, 7, 8};
    PROVE(squares[9] == 81);
    CHECK_EQ(squares[unknown], 25);
    int sparse[100] = {[70] = 3};
    PROVE(sparse[70] == 3 && sparse[2] == 0);
    static const struct large { int words[100]; } original = {{[98] = 9}};
    struct large copy = original;
    PROVE(copy.words[98] == 9);
    copy.words[unknown + 93] = 1;
    CHECK_EQ(copy.words[98], 1);
}

static void compound_literals(void) {
    PROVE(((range){.high = 4}).low == 0);
    PROVE(((int[]){1, 2, 3})[1] == 2);
    PROVE(width((range){1, 6}) == 5);
}

static void known_bits(void) {
    unsigned flags = unknown ? 0x10 : 0x30, aligned = unknown << 3;
    PROVE((flags & 0xf) == 0);
    PROVE(flags & 0x10);
    PROVE((aligned & 7) == 0);
    PROVE(((unknown & 1 ? 4 : 8) | 1) != 0);
    PROVE((unsigned char)unknown < 256);
}

static void stubs(void) {
    static int is_never_set;
    PROVE(!is_never_set);
    entry e = make_entry(unknown);
    PROVE(!is_huge(e));
    PROVE(has_flag(make_entry(6), 2));
    PROVE(!has_flag(make_entry(e.bits & ~1ul), 1));
}

int main(void) {
    int number = 7;
    char bytes[12];
    constant_locals();
    large_locals();
    compound_literals();
    known_bits();
    stubs();
    CHECK_EQ(prepare(0xf0, 3), 0x30);
    CHECK_EQ(prepare(0xf0, unknown), 0x50);
    CHECK_EQ(size_class(sizeof bytes), 4);
    CHECK_EQ(read_sized(&number, sizeof number), 7);
    CHECK_EQ(copies_within(bytes + 2, 10), 10);
    CHECK_EQ(__builtin_constant_p(number++), 0);
    CHECK_EQ(number, 7);
}
