#include "check.h"

enum { INCREMENT, DOUBLE, STOP };

static int interpret(const unsigned char *code)
{
    static const void *const handlers[] = {&&increment, &&twice, &&stop};
    int value = 0;
    goto *handlers[*code++];
increment:
    value++;
    goto *handlers[*code++];
twice:
    value *= 2;
    goto *handlers[*code++];
stop:
    return value;
}

static int has_address_in_dead_code(void)
{
    void *volatile address = &&never;
    if (0)
        ({ never: 1; });
    return address != 0;
}

int main(void)
{
    CHECK(has_address_in_dead_code());
    CHECK_EQ(interpret((unsigned char[]){INCREMENT, DOUBLE, DOUBLE, INCREMENT, DOUBLE, STOP}), 10);
}
