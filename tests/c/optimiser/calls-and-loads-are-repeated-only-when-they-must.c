// levels: -O2
#include <string.h>
#include "check.h"

/* The promises are lies, so that the calls can be counted. */
static volatile int calls;
__attribute__((const, noipa)) static int square(int x) { return calls++, x * x; }
__attribute__((pure, noipa)) static int first(const int *p) { return calls++, *p; }
__attribute__((const, noipa)) static int inverse(int x) { return 100 / x; }

struct reader { unsigned char count; short sum; int *out; };

__attribute__((noipa)) static void add_up(struct reader *reader, int turns)
{
    while (turns--) {
        int count = reader->count, sum = reader->sum;
        if (turns % 3)
            reader->sum = sum + 20000;
        reader->count = count + 100;
    }
}

__attribute__((noipa)) static int through_alias(int *total, int *other, int turns)
{
    while (turns--) {
        *total += 3;
        *other = 1;
    }
    return *total;
}

__attribute__((noipa)) static int after_join(int *p, int *q, int which)
{
    if (which & 1)
        *p = 5;
    else if (which & 2)
        *q = 6;
    return *p;
}

__attribute__((noipa)) static int guarded(int x, int turns)
{
    int sum = 0;
    for (int i = 0; i < turns; i++)
        sum += x ? inverse(x) : i;
    return sum;
}

__attribute__((noipa)) static int shorten(char *text)
{
    int turns = 0;
    for (; turns < (int)strlen(text); turns++)
        text[strlen(text) - 1] = 0;
    return turns;
}

int main(void)
{
    volatile int unknown = 7;
    int x = unknown, cell = x, sum = square(x) + square(x) + square(x + 1);
    CHECK_EQ(sum, 49 + 49 + 64);
    CHECK_EQ(calls, 2);

    calls = 0;
    sum = first(&cell) + first(&cell);
    cell = 1;
    sum += first(&cell);
    CHECK_EQ(sum, 15);
    CHECK_EQ(calls, 2);

    calls = 0;
    for (int i = 0; i < x * 10; i++)
        sum += square(x + 2) ^ first(&cell) ^ i;
    CHECK_EQ(calls, 2);
    CHECK_EQ(sum, 6238);

    struct reader reader = {200, 1};
    add_up(&reader, 5);
    CHECK_EQ(reader.count, 188);
    CHECK_EQ(reader.sum, (short)60001);
    int a = 0, b = 0;
    CHECK_EQ(through_alias(&a, &b, 4), 12);
    CHECK_EQ(through_alias(&a, &a, 4), 1);
    CHECK_EQ(after_join(&a, &b, 0), 1);
    CHECK_EQ(after_join(&a, &b, 2), 1);
    CHECK_EQ(after_join(&a, &a, 2), 6);
    CHECK_EQ(after_join(&a, &b, 1), 5);
    CHECK_EQ(guarded(0, 4) + guarded(50, 4), 14);
    char text[] = "abcdefg";
    CHECK_EQ(shorten(text), 4);
}
