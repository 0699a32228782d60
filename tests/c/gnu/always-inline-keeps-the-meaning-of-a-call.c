#include "check.h"

/* No definition is ever emitted, so a call that is not inlined does not link. */
#define INLINE extern inline __attribute__((always_inline, gnu_inline))

struct pair { long first, second; };

INLINE int find(const int *values, int count, int wanted)
{
    for (int i = 0; i < count; i++)
        if (values[i] == wanted)
            return i;
    return -1;
}

INLINE struct pair swapped(struct pair p)
{
    long first = p.first;
    p.first = p.second;
    p.second = first;
    return p;
}

INLINE int countdown(int n)
{
    int steps = 0;
again:
    if (n-- > 0) {
        steps++;
        goto again;
    }
    return steps;
}

INLINE void set(int *target, signed char value) { *target = value; }

int main(void)
{
    int values[] = {4, 8, 15}, stored;
    CHECK_EQ(find(values, 3, 15) * 10 + find(values, 3, 16), 19);
    struct pair p = {1, 2}, q = swapped(swapped(swapped(p)));
    CHECK(p.first == 1 && q.first == 2 && q.second == 1);
    CHECK_EQ(countdown(3) + countdown(countdown(4)), 7);
    set(&stored, values[2] * 17);
    CHECK_EQ(stored, -1);
}
