#include <stdlib.h>

int with_saved_registers(void (*)(void), int);

static void overrun(void)
{
    volatile char *block = malloc(4);
    block[4] = 0;
}

int main(void) { with_saved_registers(overrun, 1); }
