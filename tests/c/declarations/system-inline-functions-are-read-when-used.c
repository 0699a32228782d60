#include "check.h"
#include "system-inline-functions-are-read-when-used.h"

static int (*table[])(void) = {only_in_a_table};
int aliased(void) __attribute__((alias("only_in_an_alias")));
extern int exported_later(void);

/* Names that the skipped bodies use as parameters may mean something else by now. */
typedef struct { int member; } n;

int main(void) {
    int leaf = 100;
    CHECK_EQ(forced(2) + leaf, 103);
    CHECK_EQ(forced(2), 5);
    CHECK_EQ(table[0]() + aliased(), 10);
    CHECK_EQ(exported_later(), 4);
    return 0;
}
