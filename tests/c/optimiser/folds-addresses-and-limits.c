// levels: -O2 -Os
/* Build-time assertions lean on these folds: a call that stays does not link. */
#include "check.h"

void not_folded(void);
#define FOLDS(condition) ((condition) ? (void)0 : not_folded())

int first, second[2];
extern int alias __attribute__((alias("first")));
extern int missing __attribute__((weak));
static int nowhere(void) __attribute__((weakref("defined_nowhere")));
static const int one = 1, another = 1;

static inline int differ(const void *a, const void *b) { return a != b; }

__attribute__((noinline)) static void addresses(void)
{
    int a, b;
    FOLDS(differ(&a, &b));
    FOLDS(differ(&one, &another));
    FOLDS(differ(&one, &second[1]));
    FOLDS(differ(printf, 0));
    CHECK(!differ(&first, &alias));
    CHECK(!differ(&missing, 0));
    CHECK(!differ(nowhere, 0));
}

/* The linker may let one literal be the end of another. */
__attribute__((noinline)) static void literals(void)
{
    const char *volatile whole = "merged", *volatile end = "ged";
    CHECK_EQ(differ("merged" + 3, "ged"), whole + 3 != end);
}

__attribute__((noinline)) void numbers(int x, unsigned count, double real)
{
    double large = 1e10;
    FOLDS((x | 0x80) >= 0x80u);
    FOLDS(-1 >> count == -1);
    FOLDS((x | ~x) == -1 && (x & ~x) == 0);
    FOLDS((x & ~7) % 8 == 0);
    FOLDS(!(__builtin_fabs(real) < 0) && !(real > __builtin_inf()));
    CHECK_EQ((long long)large, 10000000000);
}

int main(void)
{
    addresses();
    literals();
    numbers(-5, 3, __builtin_nan(""));
}
