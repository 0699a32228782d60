// levels: -O1 -O2
// flags: -w
#include <alloca.h>
#include <stdlib.h>
#include "check.h"

#define WHOLE(pointer) __builtin_dynamic_object_size(pointer, 0)
#define MEMBER(pointer) __builtin_dynamic_object_size(pointer, 1)

struct record { char name[8], rest[24]; };
char small[10], large[20], *volatile opaque = large;
volatile int five = 5;

static inline __attribute__((always_inline)) void in_each_round(char *block, size_t expected)
{
    for (int i = 0; i < five; i++) CHECK_EQ(WHOLE(block + i), expected - i);
}

__attribute__((access(write_only, 1, 2), noinline)) size_t declared(int *words, int count) { return WHOLE(words); }

int main(void)
{
    int size = five;
    char line[size + 1], *heap = malloc(size * 4), *stack = alloca(five), *chosen;
    size = 1;
    CHECK_EQ(WHOLE(line), 6);
    CHECK_EQ(WHOLE(heap), 20);
    CHECK_EQ(WHOLE(stack), 5);
    CHECK_EQ(WHOLE(&large[size]), 19);
    in_each_round(heap, 20);
    in_each_round(calloc(five, 3), 15);
    for (int i = 0; i < five; i++) {
        if (i & 1) chosen = small; else chosen = heap + i;
        CHECK_EQ(WHOLE(chosen), i & 1 ? 10 : 20 - i);
    }
    heap += five;
    heap -= 2;
    CHECK_EQ(WHOLE(heap), 17);
    heap = opaque;
    CHECK_EQ(WHOLE(heap), (size_t)-1);

    struct record *records = malloc(five * sizeof *records);
    CHECK_EQ(WHOLE(records[size].name), 128);
    CHECK_EQ(MEMBER(&records->name[size]), 7);
    CHECK_EQ(declared((int *)large, five), 20);
}
