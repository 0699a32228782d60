#include "check.h"

void forbidden(void) __attribute__((error("must not be called")));
static inline void guarded(int wrong) { if (wrong) forbidden(); }
static inline void also_unused(int wrong) { guarded(wrong); }

static inline int twice(int n) { return 2 * n; }
static inline int four_times(int n) { return twice(twice(n)); }
static inline int in_table(int n) { return four_times(n) + 1; }
extern int (*const table[])(int);

int main(void)
{
    CHECK_EQ(twice(1) + four_times(2), 10);
    CHECK_EQ(table[0](3), 13);
}

int (*const table[])(int) = {in_table};
