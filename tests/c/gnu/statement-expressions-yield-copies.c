#include "check.h"

struct counter { int value, rest[9]; } counter;
typedef short row __attribute__((vector_size(128)));

static __attribute__((noinline)) int sum(struct counter a, struct counter b) { return a.value + b.value; }

int main(void)
{
    _Complex float z = 1;
    long double wide = 1;
    row lanes = {1};
    CHECK_EQ(sum(({ counter.value += 4; counter; }), ({ counter.value += 4; counter; })), 12);
    CHECK_EQ(sum(({ counter = (struct counter){1}; }), ({ counter = (struct counter){2}; })), 3);
    CHECK_EQ(__real__ (({ z *= 2; z; }) + ({ z *= 2; z; })), 6);
    CHECK_EQ(({ wide *= 2; wide; }) + ({ wide *= 2; wide; }), 6);
    CHECK_EQ((({ lanes *= 2; lanes; }) + ({ lanes *= 2; lanes; }))[0], 6);
}
