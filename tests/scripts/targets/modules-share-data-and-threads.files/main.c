#include <assert.h>
#include <pthread.h>
#include <stdio.h>

extern int shared[3];
extern _Thread_local long per_thread;
extern _Thread_local char far_apart[70000];
static _Thread_local char padding[5000] = {1};
static _Thread_local int own = 7;

int calls_replaceable(void), *last_shared(void), lacks_absent(void);
long *own_per_thread(void);
char *far_end(void);
void *address_of_function(void);
double mix(int, double, long, double);
void missing(void) __attribute__((weak));

static int *(*const functions[])(void) = {NULL, last_shared};

int replaceable(void) { return 2; }

static void *in_each_thread(void *unused) {
    assert(own++ == 7 && padding[0]++ == 1 && padding[4999]++ == 0);
    assert(own_per_thread() == &per_thread && far_end() == far_apart + 69999);
    assert(mix(2, 0.5, 100, 0.25) == 145.75 && per_thread == 42);
    return &per_thread;
}

int main(void) {
    assert(last_shared() == &shared[2] && shared[2] == 3);
    assert(address_of_function() == (void *)last_shared);
    assert(address_of_function() == (void *)functions[shared[0]]);
    assert(calls_replaceable() == 2 && lacks_absent() && !missing);

    void *ours = in_each_thread(NULL), *theirs;
    pthread_t thread;
    assert(pthread_create(&thread, NULL, in_each_thread, NULL) == 0);
    assert(pthread_join(thread, &theirs) == 0 && theirs != ours);
    puts("ok");
}
