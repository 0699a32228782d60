#include "check.h"

extern int counter, table[];
int tentative;
int tentative;
static int private = 1;
static int helper(void) { return 10; }
int other_sum(void);

int main(void)
{
    counter += 5;
    tentative = 3;
    CHECK_EQ(table[2], 30);
    CHECK_EQ(private + helper(), 11);
    CHECK_EQ(other_sum(), 2 + 20 + 105 + 3);
}
