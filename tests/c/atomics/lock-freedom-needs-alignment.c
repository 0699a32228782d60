#include <stdatomic.h>
#include "check.h"

struct bytes { char of[4]; } bytes;
_Atomic struct bytes atomic;
int whole;

int main(void)
{
    CHECK(__atomic_always_lock_free(4, 0));
    CHECK(__atomic_always_lock_free(4, (void *)12));
    CHECK(!__atomic_always_lock_free(4, (void *)6));
    CHECK(__atomic_always_lock_free(4, (void *)&whole));
    CHECK(!__atomic_always_lock_free(4, &bytes));
    CHECK(__atomic_always_lock_free(1, &bytes));
    CHECK(atomic_is_lock_free(&atomic));
}
