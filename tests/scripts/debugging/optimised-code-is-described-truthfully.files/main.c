#include <stdlib.h>

volatile int sink;

__attribute__((noinline)) void observe(int *pointer) { sink = *pointer; }

static int twice(int value) {
    int kept[2] = {value, 2 * value};
    observe(kept);
    return kept[1];
}

static void small(int *pointer) {
    observe(pointer);
    sink++;
}

static inline __attribute__((always_inline)) void forced(int seed) {
    int in_memory = seed + 1;
    small(&in_memory);
}

int main(int argc, char **argv) {
    int in_register = argc * 10;
    forced(in_register);
    return twice(in_register) != 20;
}
