#include "check.h"

struct entry { short key; char flag; int count; };

static __attribute__((noinline)) void soil(void)
{
    volatile unsigned char bytes[2048];
    for (unsigned i = 0; i < sizeof bytes; i++)
        bytes[i] = 0xc3;
}

static __attribute__((noinline)) int total(const struct entry *entries, int count)
{
    int sum = 0;
    for (int i = 0; i < count; i++)
        sum += entries[i].key + entries[i].flag + entries[i].count;
    return sum;
}

static __attribute__((noinline)) int braced(void) { return total((struct entry[5]){[0 ... 4] = {3}}, 5); }
static __attribute__((noinline)) int nested(void) { return total(*(struct entry[2][3]){[0 ... 1][0 ... 2] = {1}}, 6); }
static __attribute__((noinline)) int strings(void)
{
    char names[4][9] = {[0 ... 3] = "ab"};
    return names[3][1] + names[3][3] + names[0][8] + names[2][5];
}

int main(void)
{
    CHECK_EQ((soil(), braced()), 15);
    CHECK_EQ((soil(), nested()), 6);
    CHECK_EQ((soil(), strings()), 'b');
}
