// Runs AArch64 code that the tests have made; see qemu.rs.
//
// Without an argument, it writes the addresses of the functions that the code may call. With one, it
// reads a header, the code, its unwind tables and the calls, and writes each call's results.

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unwind.h>

struct pair { uint64_t first, second; };
struct walk { uint64_t frames_left, column, value; };

void __register_frame(void *table);

static _Unwind_Reason_Code step(struct _Unwind_Context *context, void *argument) {
    struct walk *walk = argument;
    if (walk->frames_left--)
        return _URC_NO_REASON;
    walk->value = _Unwind_GetGR(context, walk->column);
    return _URC_END_OF_STACK;
}

// What a register holds that many frames above this one, or zero if the unwinder does not get there.
static uint64_t register_above(uint64_t frames, uint64_t column) {
    struct walk walk = {frames, column, 0};
    _Unwind_Backtrace(step, &walk);
    return walk.value;
}

static void *take(void *into, size_t size) {
    if (!into || into == MAP_FAILED || fread(into, 1, size, stdin) != size)
        abort();
    return into;
}

static uint64_t number(void) {
    uint64_t value;
    return *(uint64_t *)take(&value, sizeof value);
}

int main(int argc, char **argv) {
    if (argc == 1) {
        void *functions[] = {fmod, register_above};
        return fwrite(functions, sizeof functions, 1, stdout) != 1;
    }
    char *base = (char *)number();
    size_t size = number();
    if (take(mmap(base, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), size) != base ||
        mprotect(base, size, PROT_READ | PROT_EXEC))
        abort();
    __builtin___clear_cache(base, base + size);
    for (uint64_t tables = number(); tables; tables--) {
        size = number();
        __register_frame(take(malloc(size), size));
    }
    for (uint64_t calls = number(); calls; calls--) {
        struct pair (*function)(struct pair) = (void *)(base + number()), pair;
        pair = function(*(struct pair *)take(&pair, sizeof pair));
        fwrite(&pair, sizeof pair, 1, stdout);
    }
    return 0;
}
