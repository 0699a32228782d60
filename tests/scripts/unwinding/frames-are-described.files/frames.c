/* A chain of calls through each shape of frame. Each function has values live across its call. */
#include <alloca.h>

typedef void Callback(void);

__attribute__((noinline)) int with_dynamic_stack(Callback *callback, int size)
{
    volatile char *bytes = alloca(size);
    bytes[0] = 1;
    callback();
    return bytes[0];
}

__attribute__((noinline)) int with_aligned_stack(Callback *callback, int size)
{
    _Alignas(64) volatile char bytes[64] = {1};
    return with_dynamic_stack(callback, size) + bytes[0];
}

__attribute__((noinline)) int with_large_frame(Callback *callback, int size)
{
    volatile char bytes[70000];
    if (size == 0)
        return 0;
    bytes[size] = 1;
    return with_aligned_stack(callback, size) + bytes[size];
}

__attribute__((noinline)) int with_saved_registers(Callback *callback, int size)
{
    int a = size * 3, b = size * 5, c = size * 7, d = size * 11, sum = 0;
    for (int i = 0; i < size; i++)
        sum += with_large_frame(callback, size) + a++ * b-- - c++ * d--;
    return sum;
}
