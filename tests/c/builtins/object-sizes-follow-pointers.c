// levels: -O1 -O2
// flags: -w
#include <stdlib.h>
#include "check.h"

#define WHOLE(pointer) __builtin_object_size(pointer, 0)
#define MEMBER(pointer) __builtin_object_size(pointer, 1)
#define LEAST(pointer) __builtin_object_size(pointer, 2)
#define UNKNOWN ((size_t)-1)

struct user { int id; char name[8]; } users[4], *volatile somewhere = users;
struct team { struct user members[2]; };
union either { char small[4], large[16]; } either;
char rows[3][10], small[10], large[20], *volatile opaque = large;
volatile int yes = 1;

__attribute__((alloc_size(2, 3), noinline)) void *reserve(int flags, size_t count, int size) { return opaque; }

static void members(void)
{
    struct user *user = somewhere;
    struct team *team = (void *)somewhere;
    CHECK_EQ(MEMBER(users[1].name), 8);
    CHECK_EQ(WHOLE(users[1].name), 32);
    CHECK_EQ(MEMBER(users[3].name + 2), 6);
    CHECK_EQ(MEMBER(user->name), UNKNOWN);
    CHECK_EQ(MEMBER(&user->id), 4);
    CHECK_EQ(MEMBER(team->members[0].name), 8);
    CHECK_EQ(MEMBER(team->members[1].name), 8);
    CHECK_EQ(MEMBER(either.small), 4);
    CHECK_EQ(MEMBER(rows[1]), 20);
    CHECK_EQ(WHOLE(rows[1]), 20);
}

static void assignments(void)
{
    char *either, *again, *late = NULL, *walking = large, *mixed = small, *back = large + 10;
    if (yes) either = small; else either = large;
    CHECK_EQ(WHOLE(either), 20);
    CHECK_EQ(LEAST(either), 10);
    again = small;
    size_t first = WHOLE(again);
    again = large;
    again += 5;
    size_t second = WHOLE(again);
    CHECK_EQ(first, 10);
    CHECK_EQ(second, 15);
    if (yes) late = malloc(7);
    CHECK_EQ(WHOLE(late), 7);
    for (int i = 0; i < 3 * yes; i++) {
        CHECK_EQ(WHOLE(walking), 20);
        CHECK(WHOLE(back) >= 10 + i);
        CHECK_EQ(WHOLE(mixed), UNKNOWN);
        walking++, back--, mixed = opaque;
    }
    free(late);
}

static void cycles(void)
{
    char *one = small, *other = large;
    for (int i = 0; i < 2 * yes; i++) {
        char *held = one;
        CHECK(WHOLE(one) >= 20);
        CHECK(WHOLE(other) >= 20);
        one = other, other = held;
    }
}

int main(void)
{
    const int count = 3;
    char *block = reserve(0, count, 4);
    CHECK_EQ(WHOLE(block), 12);
    char *by_macro = ({ char *fresh = malloc(9); fresh; });
    CHECK_EQ(WHOLE(by_macro), 9);
    CHECK_EQ(WHOLE(large + sizeof large - 4), 4);
    members();
    assignments();
    cycles();
}
