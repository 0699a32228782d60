#include "check.h"

struct point { int x, y; unsigned flag : 3; };

static const int base = 40;
static const struct point origin = {1, 2, 5};
static const char *const greeting = "hello";
static int table[10];

static int from_constant = base + 2;
static int from_member = origin.y + origin.flag;
static struct point copied = origin;
static struct point from_literal = (struct point){.y = 7};
static int *into_literal = (int[]){4, 5, 6} + 1;
static const char *same_pointer = greeting;
static char letter = "abc"[1];
static long distance = &table[7] - &table[2];
static unsigned long offset = (unsigned long)&((struct point *)0)->y;
static unsigned long as_integer = (unsigned long)&table[1] + sizeof(int);
static int is_null = &table[0] == 0;
static unsigned long length = __builtin_strlen("four");
static int skipped = 0 && 1 / 0;
static _Complex double product = (1.0 + 2.0i) * (3.0 - 1.0i);

int main(void) {
    CHECK_EQ(from_constant, 42);
    CHECK_EQ(from_member, 7);
    CHECK(copied.x == 1 && copied.y == 2 && copied.flag == 5);
    CHECK(from_literal.x == 0 && from_literal.y == 7);
    CHECK(into_literal[-1] == 4 && ++*into_literal == 6);
    CHECK(same_pointer == greeting);
    CHECK_EQ(letter, 'b');
    CHECK_EQ(distance, 5);
    CHECK_EQ(offset, sizeof(int));
    CHECK(as_integer == (unsigned long)&table[2]);
    CHECK_EQ(is_null, 0);
    CHECK_EQ(length, 4);
    CHECK_EQ(skipped, 0);
    CHECK(__real__ product == 5 && __imag__ product == 5);
    return 0;
}
