#include <setjmp.h>
#include <stdint.h>

#include "check.h"

#define APART __attribute__((noipa))

typedef struct { float x, y; } Point;
static jmp_buf back;
static int patience, seen;
static _Alignas(256) char first[256], second[256];

APART void give_up(void) {
    if (--patience == 0) longjmp(back, 1);
}

APART void in_steps(int *restrict state) {
    *state = 1;
    give_up();
    *state = 2;
}

APART void counting(int *restrict count, int most) {
    for (int i = 0; i < most; i++) ++*count, give_up();
}

/* The low bits of one object's address are only an offset into another. */
APART int at_same_offset(uintptr_t page, int index, unsigned mask) {
    second[index] = 1;
    *(char *)((page << 8) + ((uintptr_t)&first[index] & 255)) = 2;
    int seen = second[index];
    *(char *)((page << 8) + ((uintptr_t)&first[index] & mask)) = 3;
    return seen * second[index];
}

/* The second array takes over the memory of the first. */
APART float after_its_scope(int index, double pair) {
    union { double whole; Point point; } it;
    {
        double pairs[2];
        pairs[index] = pair;
        it.whole = pairs[index * index];
    }
    {
        int others[4];
        others[0] = others[1] = others[2] = others[3] = index;
        seen = others[index];
    }
    return it.point.x + it.point.y;
}

int main(void) {
    static int state;
    patience = 1;
    if (!setjmp(back)) in_steps(&state);
    CHECK_EQ(state, 1);
    patience = 3;
    if (!setjmp(back)) counting(&state, 10);
    CHECK_EQ(state, 4);
    CHECK_EQ(at_same_offset((uintptr_t)second >> 8, 5, 255), 6);
    union { Point point; double whole; } pair = {{1, 2}};
    CHECK_DOUBLE(after_its_scope(1, pair.whole), 3);
}
