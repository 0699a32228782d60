#include <stddef.h>
#include <stdint.h>
#include "check.h"

struct mixed { char a; short b; char c; int d; char e; double f; char g; };
struct flexible { short count; long long items[]; };
struct raised { char a; _Alignas(32) char b; };
union either { char bytes[5]; int number; };

static struct raised global;

int main(void)
{
    CHECK_EQ(offsetof(struct mixed, b), 2);
    CHECK_EQ(offsetof(struct mixed, d), 8);
    CHECK_EQ(offsetof(struct mixed, f), 16);
    CHECK_EQ(sizeof(struct mixed), 32);
    CHECK_EQ(sizeof(struct flexible), 8);
    CHECK_EQ(offsetof(struct flexible, items[2]), 24);
    CHECK_EQ(sizeof(union either), 8);
    CHECK_EQ(sizeof(struct raised), 64);

    struct raised local;
    volatile uintptr_t addresses = (uintptr_t)&global | (uintptr_t)&local;
    CHECK_EQ(addresses % 32, 0);
}
