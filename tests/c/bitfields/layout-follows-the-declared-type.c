// targets: x86_64
#include "check.h"

struct shared { char a; int b : 8; short c : 9; };
struct straddling { int a : 20, b : 20; };
struct broken { char a : 2; int : 0; char b : 2; };
struct __attribute__((packed)) tight { unsigned a : 7; unsigned b : 30; unsigned c : 3; };

int main(void)
{
    CHECK_EQ(sizeof(struct shared), 4);
    CHECK_EQ(sizeof(struct straddling), 8);
    CHECK_EQ(sizeof(struct broken), 5);
    CHECK_EQ(_Alignof(struct broken), 1);
    CHECK_EQ(sizeof(struct tight), 5);

    union { struct tight fields; unsigned long long bits; } view = {.bits = 0};
    view.fields.b = 0x3fffffff;
    view.fields.c = 4;
    CHECK_EQ(view.bits, 0x9fffffff80);
    CHECK_EQ(view.fields.b, 0x3fffffff);
}
