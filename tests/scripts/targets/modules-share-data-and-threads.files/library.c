#include <stddef.h>

int shared[3] = {1, 2, 3};
_Thread_local long per_thread = 40;
_Thread_local char far_apart[70000];
static _Thread_local int calls;
extern int absent __attribute__((weak));

__attribute__((weak)) int replaceable(void) { return 1; }
int calls_replaceable(void) { return replaceable(); }

int *last_shared(void) { return &shared[2]; }
long *own_per_thread(void) { return &per_thread; }
char *far_end(void) { return &far_apart[69999]; }
void *address_of_function(void) { return (void *)last_shared; }
int lacks_absent(void) { return &absent == NULL; }

// The arguments are alive while the thread-locals are found.
double mix(int a, double b, long c, double d) {
    calls++;
    per_thread += a;
    return a + b + c + d + per_thread + calls;
}
