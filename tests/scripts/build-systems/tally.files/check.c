#include "tally.h"

#include <pthread.h>
#include <stdio.h>

static void *add_elsewhere(void *unused)
{
    tally_add(100);
    return unused;
}

int main(void)
{
    pthread_t thread;
    tally_add(6.25);
    pthread_create(&thread, NULL, add_elsewhere, NULL);
    pthread_join(thread, NULL);
    printf("%g\n", tally_root());
    return tally_root() != 2.5 || tally_long_size() != sizeof(long);
}
