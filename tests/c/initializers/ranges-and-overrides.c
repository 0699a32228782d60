#include "check.h"

struct pair { int a, b; };
struct flags { unsigned low : 3, high : 5; };
union word { int whole; char bytes[4]; short half; };

/* The same initializers must give the same objects with static and with automatic storage. */
#define CHECK_ALL(storage)                                                                    \
    do {                                                                                      \
        storage int filled[] = {[0 ... 5] = 7, [2] = 1, 2};                                   \
        storage int grid[3][4] = {[0 ... 2][1 ... 2] = 9};                                    \
        storage struct pair parts[3] = {[0 ... 2].b = 4, [1 ... 2].a = 3};                    \
        storage struct pair wholes[4] = {[1 ... 3] = {1, 2}, [2] = {.b = 8}};                 \
        storage struct flags bits[3] = {[0 ... 2].high = 17, [1].low = 5};                    \
        storage union word word = {.whole = -1, .bytes[1] = 1};                               \
        storage char names[2][4] = {[0 ... 1] = "abc", [1] = "z"};                            \
        storage struct { char *name; int n; } named[2] = {[0 ... 1] = {"x", 1}, [0].name = 0}; \
        CHECK(sizeof filled == 6 * sizeof(int) && filled[1] == 7 && filled[2] == 1);          \
        CHECK(filled[3] == 2 && filled[5] == 7);                                              \
        CHECK(grid[0][0] == 0 && grid[0][1] == 9 && grid[2][2] == 9 && grid[1][3] == 0);      \
        CHECK(parts[0].a == 0 && parts[0].b == 4 && parts[2].a == 3 && parts[2].b == 4);      \
        CHECK(wholes[0].b == 0 && wholes[2].a == 0 && wholes[2].b == 8 && wholes[3].a == 1);  \
        CHECK(bits[0].high == 17 && bits[1].low == 5 && bits[1].high == 17 && !bits[2].low);  \
        CHECK(word.bytes[0] == 0 && word.bytes[1] == 1 && word.bytes[3] == 0);                \
        CHECK(names[0][2] == 'c' && names[1][0] == 'z' && names[1][2] == 0);                  \
        CHECK(named[0].name == 0 && named[0].n == 1 && *named[1].name == 'x');                \
    } while (0)

static int calls;
static int next(void) { return ++calls; }

static char sparse[1 << 20] = {[5] = 1, [(1 << 20) - 1] = 2, [4095] = 3, 4};
static struct { int count; short items[]; } flexible = {2, {10, 20}};

int main(void) {
    CHECK_ALL(static);
    CHECK_ALL(auto);
    int once[4] = {[0 ... 3] = next()};
    CHECK(calls == 1 && once[0] == 1 && once[3] == 1);
    CHECK(sparse[5] == 1 && sparse[4095] == 3 && sparse[4096] == 4 && sparse[(1 << 20) - 1] == 2);
    CHECK_EQ(flexible.items[1], 20);
    return 0;
}
