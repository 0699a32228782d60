#include "check.h"

union value { struct { char low, high; } pair; struct { int x, y; } point; long long all; };
struct tagged { int tag; union value value; };

#define TESTS(storage)                                                                                   \
    {                                                                                                    \
        storage struct tagged positional = {.value.all = -1, .tag = 2, 5};                               \
        CHECK_EQ(positional.value.pair.low * 10 + positional.value.pair.high, 50);                       \
        storage struct tagged back = {.value.point.y = 9, .value = {{1, 2}}, .value.point.y = 4};        \
        CHECK_EQ(back.value.point.x * 10 + back.value.point.y, 4);                                       \
        storage union value kept[4] = {[0 ... 3].point.x = 6, [1].point.y = 1};                          \
        CHECK_EQ(kept[1].point.x * 10 + kept[1].point.y, 61);                                            \
        storage union value braced[4] = {[0 ... 3] = {.point.x = 6}, [2].point.y = 1, [3].pair.high = 1}; \
        CHECK_EQ(braced[2].point.x * 10 + braced[2].point.y, 61);                                        \
        CHECK_EQ(braced[3].pair.low, 0);                                                                 \
        storage union value mixed[3] = {[0].all = -1, [1].point.x = 7, [2].all = -1, [0 ... 2].point.y = 2}; \
        CHECK_EQ(mixed[0].point.x * 100 + mixed[1].point.x * 10 + mixed[2].point.x, 70);                 \
        CHECK_EQ(mixed[0].point.y + mixed[1].point.y + mixed[2].point.y, 6);                             \
    }

int main(void)
{
    TESTS(static)
    TESTS(auto)
}
