#include "check.h"

struct triple { long long a, b, c; };

static struct triple rotate(struct triple t) { return (struct triple){t.b, t.c, t.a}; }
static long long spoil(struct triple t) { return t.a = 0, t.b; }

static struct triple shared = {1, 2, 3};

static struct triple reversed_shared(void)
{
    struct triple result;
    result.a = shared.c;
    result.b = shared.b;
    result.c = shared.a;
    return result;
}

int main(void)
{
    struct triple x = {1, 2, 3}, y, z;
    CHECK_EQ(spoil(x), 2);
    CHECK_EQ(x.a, 1);
    z = y = rotate(rotate(x));
    CHECK_EQ(z.a * 100 + z.b * 10 + z.c, 312);
    CHECK_EQ((x.a ? y : x).a, 3);
    CHECK_EQ(rotate(x).c + rotate(y).a, 2);

    x = (struct triple){x.c, x.b, x.a};
    CHECK_EQ(x.a * 100 + x.b * 10 + x.c, 321);
    shared = reversed_shared();
    CHECK_EQ(shared.a * 100 + shared.b * 10 + shared.c, 321);
}
