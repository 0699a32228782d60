#include "check.h"

struct digits { int of[6]; };
struct two { const int *first, *second; };

static __attribute__((noinline)) struct digits from(int n) { return (struct digits){{n, n + 1, n + 2}}; }
static __attribute__((noinline)) int join(struct two two) { return two.first[2] * 100 + two.second[1]; }

int main(int count, char **arguments)
{
    CHECK_EQ(join((struct two){from(1).of, from(20).of}), 321);
    CHECK_EQ(join((struct two){(count ? from(2) : from(0)).of, ({ from(30); }).of}), 431);
}
