#include <pthread.h>
#include "check.h"

extern int level;
extern _Thread_local int per_thread;
int digits(void), count_call(void);
void *address_of_digits(void);

/* Only the first of these may take the place of the library's own. */
int hook(void) { return 7; }
int secret(void) { return 8; }
int fixed(void) { return 9; }

static void *in_thread(void *unused)
{
    CHECK_EQ(count_call(), 11);
    return unused;
}

int main(void)
{
    level = 6;
    CHECK_EQ(digits(), 6723);
    CHECK(address_of_digits() == (void *)digits);

    per_thread = 20;
    CHECK_EQ(count_call(), 21);
    pthread_t thread;
    pthread_create(&thread, 0, in_thread, 0);
    pthread_join(thread, 0);
    CHECK_EQ(count_call(), 22);
}
