#include "check.h"

#define MAX(a, b) ({ __auto_type left = (a); __typeof__(b) right = (b); left > right ? left : right; })
#define FIND(items, wanted) ({ __label__ found; int i = 0; for (;; i++) if (items[i] == wanted) goto found; found: i; })

typedef union { int *ints; long *longs; } any_pointer __attribute__((transparent_union));
union number { int i; double d; };

static int first_int(any_pointer pointer) { return pointer.ints ? *pointer.ints : -1; }
static int calls;
static int counted(int value) { return calls++, value; }

static int classify(char c) {
    switch (c) {
    case 'a' ... 'z': return 1;
    case '0' ... '9': return 2;
    default: return 0;
    }
}

static int by_offset(int which) {
    static const int offsets[] = {&&zero - &&zero, &&one - &&zero};
    goto *(&&zero + offsets[which]);
zero:
    return 10;
one:
    return 11;
}

int main(void) {
    int items[] = {5, 6, 7};
    CHECK_EQ(MAX(counted(3), 2), 3);
    CHECK_EQ(counted(4) ?: 9, 4);
    CHECK_EQ(counted(0) ?: 9, 9);
    CHECK_EQ(calls, 3);
    CHECK_EQ(FIND(items, 7) + FIND(items, 6), 3);
    CHECK(first_int(items) == 5 && first_int(0) == -1);
    CHECK_DOUBLE(((union number)2.5).d, 2.5);
    CHECK(classify('m') == 1 && classify('9') == 2 && classify('A') == 0);
    CHECK(by_offset(0) == 10 && by_offset(1) == 11);
    CHECK_EQ((char *)((void *)items + 4) - (char *)items, 4);
    CHECK_EQ(sizeof __builtin_choose_expr(1, (char)0, 0L), 1);
    CHECK_EQ(__builtin_offsetof(struct { int a[4]; }, a[calls]), 3 * sizeof(int));
    CHECK(__builtin_constant_p(3 * 4) && !__builtin_constant_p(counted(0)));
    return 0;
}
