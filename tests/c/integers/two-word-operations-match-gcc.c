#include "two-word-operations-match-gcc.h"
#include "check.h"

int main(void)
{
    for (int round = 0; round < 20000; round++) {
        unsigned_wide a = random_wide(), b = random_wide();
        struct results ours, theirs;
        compute(&ours, a, b);
        by_peer(&theirs, a, b);
        for (int i = 0; i < 32; i++)
            if (ours.integers[i] != theirs.integers[i])
                CHECK_FAIL("integer %d differs in round %d", i, round);
        for (int i = 0; i < 6; i++)
            if (ours.reals[i] != theirs.reals[i])
                CHECK_FAIL("real %d differs in round %d", i, round);
    }
}
