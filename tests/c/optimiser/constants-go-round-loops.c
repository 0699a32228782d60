// levels: -O1 -O2 -Os
#include <setjmp.h>

#include "check.h"
#include "proof.h"

#define APART __attribute__((noipa))

static const signed char steps[] = {1, -2, 3, -4, 5, -6, 7, -8};
static const struct { const char *name; int id; } names[] = {{"a", 4}, {"bb", 5}, {"ccc", 6}, {0}};
static int turns;
static jmp_buf back;

APART int again(void) { return ++turns < 9; }
static inline int is_enabled(void) { return 0; }
static inline int twice(int x) { return 2 * x; }
static const struct { int (*apply)(int); } operations = {twice};

static inline int log_of(unsigned long n) {
    int log = 0;
    while (n >>= 1) log++;
    return log;
}

static inline int width_of(int kind) {
    switch (kind) {
    case 1: return 10;
    case 2: return again();
    case 3: return 33;
    case 4: return again() + again();
    case 9: return 7;
    default: PROVE(0);
    }
}

APART void flags(void) {
    int is_set = 0, one = 1, left = 0, right = 0;
    while (again()) {
        while (again())
            if (is_set || is_enabled()) is_set = again();
        if (one != 1) one = 2;
        int old = left;
        left = right, right = old;
    }
    PROVE(!is_set && one == 1 && left == 0);
}

APART void tables(void) {
    int sum = 0, count = 0;
    for (int i = 0; i < 8; i++) sum += steps[i];
    PROVE(sum == -4);
    for (int i = 0; i < 7; i++) PROVE(steps[i] * steps[i + 1] < 0);
    for (__auto_type it = names; it->name; it++) count += it->id;
    PROVE(count == 15);
    PROVE(log_of(4096) == 12);
    PROVE(operations.apply(4) == 8);
    PROVE(width_of(3) + width_of(9) == 40);
}

APART void strings(void) {
    const char *text = "hello", *set = "leh";
    PROVE(__builtin_strstr(text, "ll") == text + 2 && !__builtin_strstr(text, set));
    PROVE(__builtin_strspn(text, set) == 4 && __builtin_strcspn(text, "ol") == 2);
    PROVE(__builtin_strpbrk(text, "ox") == text + 4 && !__builtin_strpbrk(text, "x"));
}

APART int cases(int x) {
    switch (x & 3) {
    case 0: case 1: x += 10; break;
    case 2: x += again(); break;
    case 3: x += 30; break;
    default: PROVE(0);
    }
    switch (x & 5) {
    case 2: case 8: PROVE(0);
    case 1: return x + 100;
    case 4: return x + 200;
    }
    return x;
}

APART int across_setjmp(void) {
    const int mode = 4;
    int is_on = is_enabled();
    volatile int changed = 1;
    if (!setjmp(back)) changed = 2, longjmp(back, 1);
    PROVE(mode == 4 && !is_on);
    return changed;
}

/* The first turns only count, and the later ones have an effect. */
APART int late_effects(void) {
    int sum = 0, was_late = 0;
    for (const signed char *step = steps; step < steps + 8; sum += *step++)
        if (*step > 4) turns += sum, was_late = 1;
    return sum * 10 + was_late;
}

int main(void) {
    flags();
    tables();
    strings();
    CHECK_EQ(cases(0), 10);
    CHECK_EQ(cases(1), 111);
    CHECK_EQ(cases(7), 37);
    CHECK_EQ(cases(4), 214);
    CHECK_EQ(across_setjmp(), 2);
    turns = 0;
    CHECK_EQ(late_effects(), -39);
    CHECK_EQ(turns, -5);
}
