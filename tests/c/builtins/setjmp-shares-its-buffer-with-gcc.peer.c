static volatile int seed = 1;
static __attribute__((noinline)) void jump(void **buffer) { if (seed) __builtin_longjmp(buffer, 1); }

/* Fills the preserved registers on the way. */
void throw(void **buffer, int depth)
{
    register int a = seed, b = seed, c = seed, d = seed, e = seed;
    register double x = seed, y = seed;
    depth ? throw(buffer, depth - 1) : jump(buffer);
    seed = a * b + c * d + e + x * y;
}

int catch(void (*run)(void **))
{
    void *buffer[5];
    if (__builtin_setjmp(buffer))
        return 1;
    run(buffer);
    return 0;
}
