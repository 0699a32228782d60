// flags: -w
#include "check.h"

struct pair { int first, second; };
struct flags { unsigned low : 3, high : 3; };
static int calls;
static int counted(int value) { return calls++, value; }

int main(void)
{
    struct pair given = {7, 8};
    struct pair pairs[2] = {[0] = given, [1] = given, [0].second = 1};
    CHECK_EQ(pairs[0].first * 10 + pairs[0].second, 1);
    CHECK_EQ(pairs[1].first * 10 + pairs[1].second, 78);

    int words[3] = {counted(1), counted(2), [0] = 5};
    struct flags flags = {.high = counted(1), .low = counted(2), .high = 3};
    CHECK_EQ(calls, 2);
    CHECK_EQ(words[0] * 10 + words[1], 52);
    CHECK_EQ(flags.low * 10 + flags.high, 23);

    int range[3] = {[0 ... 2] = counted(4), [0] = 6};
    CHECK_EQ(calls, 3);
    CHECK_EQ(range[0] * 100 + range[1] * 10 + range[2], 644);
}
