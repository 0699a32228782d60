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

int main(void)
{
    CHECK_EQ(interpret((unsigned char[]){INCREMENT, DOUBLE, DOUBLE, INCREMENT, DOUBLE, STOP}), 10);
}
