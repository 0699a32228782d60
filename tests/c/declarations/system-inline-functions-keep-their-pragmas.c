#include "check.h"
#include "system-inline-functions-keep-their-pragmas.h"

#pragma pack(1)

static int sizes(void) { return natural() * 10 + under_a_pragma(); }

int main(void)
{
    CHECK_EQ(sizes(), 86);
    CHECK_EQ(with_pragmas_inside(), 858);
    CHECK_EQ(PAIR, 5);
}
