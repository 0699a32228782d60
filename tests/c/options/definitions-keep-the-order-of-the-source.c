// flags: -fno-toplevel-reorder
#include "check.h"

#define ENTRY __attribute__((section("entries"))) static int
ENTRY start;
ENTRY one = 1;
ENTRY late;
ENTRY three = 3;
ENTRY end;
ENTRY late = 2;

int main(void)
{
    int *volatile first = &start, *volatile last = &end;
    CHECK_EQ(last - first, 4);
    for (int i = 0; i < 4; i++) CHECK_EQ(first[i], i);
}
