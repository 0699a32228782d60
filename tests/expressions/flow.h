#include <stdio.h>

struct cell { union { unsigned whole; unsigned short half[2]; unsigned char byte; } u; int tag; };

static unsigned trace, table[8];
static int fuel;
static struct cell shared;

__attribute__((noinline)) static unsigned note(unsigned value) { return trace = trace * 31 + value; }
__attribute__((noinline)) static void poke(unsigned *place) { *place += 3; }

static int is_odd(unsigned value) { if (value & 1) return 1; return 0; }
static int is_between(int value, int low) { return value >= low && value < 40; }
static unsigned smaller(unsigned a, unsigned b) { return a < b ? a : b; }
static inline unsigned halved(unsigned value) { while (value > 9) value /= 2; return value; }
static inline void exchange(unsigned *a, unsigned *b) { unsigned old = *a; *a = *b; *b = old; }
static inline struct cell tagged(unsigned value, int tag) { return (struct cell){{value}, tag}; }

static void run(unsigned function(unsigned, unsigned, unsigned *))
{
    for (unsigned turn = 0; turn < 12; turn++) {
        fuel = 25;
        note(function(turn % 4, turn * turn, &table[turn % 8]));
        note(*table + table[turn % 8] + shared.u.whole);
    }
    printf("%u\n", trace);
}
