/* The start of each generated batch. A mismatch is printed, and the count of calls comes last. */
#include <stdarg.h>
#include <stddef.h>

int printf(const char *, ...);
void *memset(void *, int, size_t);

static unsigned long long mix(unsigned long long x) {
    x = (x + 1) * 0x9e3779b97f4a7c15;
    return (x ^ x >> 31) * 0x9e3779b97f4a7c15;
}

#define INTEGER(key) mix(key)
#define WIDE(key) ((unsigned __int128)mix(~(key)) << 64 | mix(key))
#define BOOLEAN(key) (mix(key) >> 63)
#define POINTER(key) ((void *)(size_t)mix(key))
#define REAL(key) ((long long)mix(key))

#define SAME(actual, expected) \
    if (actual != expected)    \
        printf("f%u, value %u: %s differs in %s\n", key / 100, key % 100, #actual, __func__)

/* On PowerPC gcc passes a transparent union by value, but its va_arg follows one as a pointer. */
#ifdef __powerpc__
#define TRANSPARENT_ARG(list, type) {va_arg(list, __typeof__((type){0}.first))}
#else
#define TRANSPARENT_ARG va_arg
#endif

struct fact {
    const char *text;
    size_t value;
};
#define FACT(expression) {#expression, expression}

extern const struct fact callee_layout[];
extern int calls;

#ifdef CALLER
#define LAYOUT caller_layout
int calls;

static int report(const struct fact *facts, size_t size) {
    for (size_t i = 0; i < size / sizeof *facts; i++)
        if (facts[i].value != callee_layout[i].value)
            printf("%s is %zu in the caller and %zu in the callee\n", facts[i].text, facts[i].value,
                   callee_layout[i].value);
    printf("%d calls\n", calls);
    return 0;
}
#else
#define LAYOUT callee_layout
#endif

