// levels: -O2
// flags: -w
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include "check.h"

#define WHOLE(pointer) __builtin_object_size(pointer, 0)
#define MEMBER(pointer) __builtin_object_size(pointer, 1)
#define DYNAMIC(pointer) __builtin_dynamic_object_size(pointer, 0)
#define UNKNOWN ((size_t)-1)

struct base { int kind; };
struct derived { struct base base; char name[8], tail[4]; };
extern char declared[13];
char small[10], large[20], *volatile opaque = large;
volatile int yes = 1, five = 5;

static size_t member(char *text) { return MEMBER(text); }
static size_t at_run_time(char *text) { return DYNAMIC(text); }
static char *allocate(size_t size) { return malloc(size); }
static size_t defined_later(char *text);
static size_t tail_of(void *base) { return MEMBER(((struct derived *)base)->tail); }

int main(void) {
    struct derived object, *roomy = malloc(sizeof *roomy + 6);
    struct { char *start; int used; } cursor = {small, 0};
    CHECK_EQ(member(object.name + 1), 7);
    char *block = allocate(9);
    CHECK_EQ(WHOLE(block), 9);
    CHECK_EQ(defined_later(declared), 13);
    CHECK_EQ(WHOLE(cursor.start), 10);
    CHECK_EQ(tail_of(&roomy->base), 10);

    char *cleared = memset(large, 0, five), *back = large + 10;
    CHECK_EQ(WHOLE(cleared), 20);
    back -= 2;
    CHECK_EQ(WHOLE(back), 12);
    CHECK_EQ(at_run_time(yes ? small : large), 10);
    CHECK_EQ(at_run_time(yes ? allocate(five) : opaque), 5);
    CHECK_EQ(at_run_time(!yes ? small : opaque), UNKNOWN);

    // Numbers that are made from pointers lead into no object.
    size_t moved = at_run_time((char *)((uintptr_t)small + ((uintptr_t)opaque - (uintptr_t)small)));
    CHECK(moved == UNKNOWN || moved == 20);
    int steps = 0;
    CHECK_EQ(WHOLE(small + steps++), UNKNOWN);
    CHECK_EQ(steps, 0);
}

static size_t defined_later(char *text) { return WHOLE(text); }
char declared[13];
