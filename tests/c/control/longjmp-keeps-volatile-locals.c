#include <setjmp.h>
#include "check.h"

static jmp_buf point;

static void descend(int depth, int code)
{
    if (depth == 0)
        longjmp(point, code);
    descend(depth - 1, code);
}

int main(int argc, char **argv)
{
    int unchanged = argc + 41;
    volatile int landings = 0;
    switch (setjmp(point)) {
    case 0:
        descend(5, 7);
    case 7:
        landings += 10;
        descend(2, 0);
    case 1:
        landings += 1;
    }
    CHECK_EQ(landings, 11);
    CHECK_EQ(unchanged, 42);
}
