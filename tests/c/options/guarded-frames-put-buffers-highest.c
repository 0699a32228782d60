// flags: -fstack-protector-strong
#include <stdint.h>
#include "check.h"

__attribute__((noinline)) static uintptr_t at(void *object)
{
    __asm__ volatile("" : "+r"(object) : : "memory");
    return (uintptr_t)object;
}

int main(void)
{
    long before;
    int words[4];
    char text[16];
    void (*callback)(void);
    CHECK(at(text) > at(words));
    CHECK(at(words) > at(&before));
    CHECK(at(words) > at(&callback));
    {
        long inner;
        char code[4];
        CHECK(at(code) > at(words));
        CHECK(at(code) > at(&inner));
    }
}
