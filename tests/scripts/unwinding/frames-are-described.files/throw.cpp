#include <cstdio>

extern "C" int with_saved_registers(void (*)(void), int);

static volatile int one = 1;

int main()
{
    // These stay in the registers that the C functions save.
    int a = one, b = one * 2, c = one * 3, d = one * 4, e = one * 5;
    try {
        with_saved_registers([] { throw 42; }, 9);
    } catch (int thrown) {
        std::printf("%d %d%d%d%d%d\n", thrown, a, b, c, d, e);
    }
}
