// Only a body that is expanded in its caller can forward arguments, or share the caller's frame.
#include "../check.h"

#define ALWAYS inline __attribute__((always_inline))

static int sum(int count, ...) {
    __builtin_va_list list;
    __builtin_va_start(list, count);
    int total = 0;
    while (count--) total += __builtin_va_arg(list, int);
    return total;
}

static ALWAYS int forward(int first, ...);
static void *frame(void);
extern int nowhere_else(int);
static ALWAYS int through(int x) { return forward(x, 2, 3); }

int main(void) {
    CHECK_EQ(through(1), 6);
    CHECK(frame() == __builtin_frame_address(0));
    CHECK_EQ(nowhere_else(4), 8);
    return 0;
}

static ALWAYS int forward(int first, ...) { return first + sum(__builtin_va_arg_pack_len(), __builtin_va_arg_pack()); }
static ALWAYS void *frame(void) { return __builtin_frame_address(0); }
extern ALWAYS __attribute__((gnu_inline)) int nowhere_else(int x) { return 2 * x; }
