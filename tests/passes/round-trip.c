/* Has the kinds of operation, constant and exit whose text form must be read back. */
struct pair { long first[3]; float second; };
extern _Thread_local int counter;
extern char name[];
int report(const char *, ...);
void *memset(void *, int, __SIZE_TYPE__);

double numbers(int i, unsigned u, long long wide, float single, double x, long double longest)
{
    int unset;
    if (i)
        unset = (signed char)u / i + __builtin_clz(u) + (wide * 0x123456789 >> 7);
    if (__builtin_isless(x, 1e300) && x != __builtin_inf())
        return -x * 0.1 + single * 2.5f + longest;
    return unset + __builtin_nan("");
}

long memory(struct pair *restrict to, struct pair *from, volatile short *port, int size)
{
    char buffer[size];
    struct pair local = *from;
    memset(from, 1, sizeof *from);
    __builtin_prefetch(to);
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    to[-1] = local;
    report(name, buffer, *port, __atomic_fetch_add(&counter, 1, __ATOMIC_SEQ_CST));
    return __builtin_constant_p(size) + __builtin_dynamic_object_size(to->first, 1);
}

int control(int n)
{
    void *next = n > 9 ? &&again : &&out;
again:
    switch (n--) {
    case -4:
    case 1 ... 3: goto *next;
    case 7: __builtin_trap();
    case 8: __asm__ goto("" : : "r"(n) : : out);
    }
    if (__builtin_expect(n == 20, 0))
        return report(__builtin_return_address(0));
out:
    return n;
}

int jumps(void **buffer)
{
    if (__builtin_setjmp(buffer))
        return 1;
    return report(name);
}
