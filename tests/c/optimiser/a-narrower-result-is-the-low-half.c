// targets: x86_64 aarch64
// Tables of handlers call functions by another type than their own.
#include "check.h"

static long wide(void) { return 0x500000007; }
static int call(int (*function)(void)) { return function(); }

int main(void) { CHECK_EQ(call((int (*)(void))wide), 7); }
