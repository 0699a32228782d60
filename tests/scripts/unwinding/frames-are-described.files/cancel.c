#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

int with_saved_registers(void (*)(void), int);

static void wait_for_ever(void) { for (;;) pause(); }
static void clean_up(void *text) { puts(text); }

static void *work(void *unused)
{
    pthread_cleanup_push(clean_up, "cleaned up");
    with_saved_registers(wait_for_ever, 1);
    pthread_cleanup_pop(0);
    return unused;
}

int main(void)
{
    pthread_t thread;
    void *result;
    pthread_create(&thread, NULL, work, NULL);
    pthread_cancel(thread);
    pthread_join(thread, &result);
    return result != PTHREAD_CANCELED;
}
