#include "check.h"

static char store[200];
#define GRID(rows, columns) ({ int m = rows, n = columns; (char (*)[m][n])store; })

int main(int one, char **arguments)
{
    __auto_type small = GRID(one + 1, one + 2);
    __auto_type large = ({ long other = 8; GRID(one + 4, other); });
    { volatile long later[12] = {[0 ... 11] = 99}; }
    CHECK_EQ(sizeof *small * 100 + sizeof **small, 603);
    CHECK_EQ(&large[1][1][1] - store, 49);
}
