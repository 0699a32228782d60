#include <execinfo.h>

int with_saved_registers(void (*)(void), int);

static void print_stack(void)
{
    void *frames[16];
    backtrace_symbols_fd(frames, backtrace(frames, 16), 1);
}

int main(void) { with_saved_registers(print_stack, 1); }
