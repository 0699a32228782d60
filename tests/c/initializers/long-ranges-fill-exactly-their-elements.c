#include "check.h"

struct triple { char a, b, c; };
static struct triple triples[10000] = {[3 ... 9001] = {1, 2, 3}};
static struct triple middles[100] = {[5 ... 90].b = 7};
static const char *names[2000] = {[1 ... 1500] = "name"};
static const char zeros[1 << 25] = {0};

int main(void)
{
    for (int i = 0; i < 10000; i++)
        CHECK_EQ(triples[i].a + 10 * triples[i].c, 3 <= i && i <= 9001 ? 31 : 0);
    for (int i = 0; i < 100; i++)
        CHECK_EQ(middles[i].a + middles[i].b + middles[i].c, 5 <= i && i <= 90 ? 7 : 0);
    for (int i = 0; i < 2000; i++)
        CHECK_EQ(names[i] == names[1], 1 <= i && i <= 1500);
    CHECK_EQ(*(volatile char *)&zeros[sizeof zeros - 1], 0);
}
