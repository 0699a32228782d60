// flags: -fexceptions -pthread
#include <pthread.h>
#include <string.h>
#include "check.h"

#define NOTED(name, letter) __attribute__((cleanup(note))) char name = letter

static char order[16];
static void note(char *letter) { order[strlen(order)] = *letter; }
static void leave(void) { pthread_exit(order); }
static void leave_too(int *unused) { leave(); }

static inline __attribute__((always_inline)) void inlined(void (*next)(void))
{
    NOTED(inner, 'b');
    next();
}

static void nested(int size)
{
    NOTED(outer, 'e');
    char varying[size];
    {
        NOTED(closed, 'a');
    }
    pthread_cleanup_push((void (*)(void *))note, strcpy(varying, "d"));
    NOTED(changed, '?');
    changed = 'c';
    inlined(leave);
    NOTED(unreached, '!');
    pthread_cleanup_pop(0);
}

static void *through_frames(void *unused)
{
    NOTED(last, 'f');
    nested(2);
    return unused;
}

static void *from_a_cleanup(void *unused)
{
    NOTED(outer, 'h');
    __attribute__((cleanup(leave_too))) int leaves = 0;
    NOTED(inner, 'g');
    return unused;
}

static void run(void *(*work)(void *))
{
    pthread_t thread;
    void *result;
    pthread_create(&thread, NULL, work, NULL);
    pthread_join(thread, &result);
    CHECK(result == order);
}

int main(void)
{
    run(through_frames);
    run(from_a_cleanup);
    CHECK_STR(order, "abcdefgh");
}
