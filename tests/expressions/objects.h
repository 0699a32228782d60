/* The start of the programs about objects. Each statement prints a line of sums over what it has seen. */
int printf(const char *, ...);

#define APART static __attribute__((noinline))

static const char text[10];
static volatile int zero;
static unsigned long long sum;

APART long long see(long long value) {
    sum = (sum ^ value) * 0x100000001b3 + 1;
    return value;
}

static void show(void) { printf(" %llx", sum), sum = 0; }
static void end_line(void) { printf("\n"); }

APART void soil(void) {
    volatile unsigned char bytes[4096];
    for (unsigned i = 0; i < sizeof bytes; i++)
        bytes[i] = 0xa7;
}
