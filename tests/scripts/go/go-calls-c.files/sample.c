//go:build ignore

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct { float x, y; int8_t tag; } point;
struct block { int64_t words[40]; };
struct node { struct node *next; int value; };

static const char *const names[] = {"zero", "one", "two"};
static const _Alignas(32) int16_t squares[] = {0, 1, 4, 9, -16};
static int64_t total;

int narrow(int8_t a, uint8_t b, int16_t c, uint16_t d, bool e) { return a + b + c + d + e; }
bool is_odd(unsigned g) { return g & 1; }
const char *name(int index) { return names[index]; }
int square(int index) { return (uintptr_t)squares % 32 ? -1 : squares[index]; }
int64_t accumulate(int64_t more) { return __atomic_add_fetch(&total, more, __ATOMIC_SEQ_CST); }
uint64_t range(uint64_t high, uint64_t divisor) { return ((unsigned __int128)high << 64) / divisor; }
int length(const struct node *list) { int count = 0; for (; list; list = list->next) count += list->value; return count; }
double root(double square) { return sqrt(square); }
_Complex double ratio(_Complex double above, _Complex double below) { return above / below; }
point mirror(point p) { return (point){p.y, p.x, -p.tag}; }
void slide(void *to, const void *from, uint64_t size) { memmove(to, from, size); }

double many(int a, int b, int c, int d, int e, int f, int8_t seventh, float x0, double x1, double x2,
            double x3, double x4, double x5, double x6, double x7, float ninth)
{
    return a + b + c + d + e + f + 100 * seventh + x0 + x1 + x2 + x3 + x4 + x5 + x6 + x7 + 0.5 * ninth;
}

struct block doubled(struct block input)
{
    struct block output = {0};
    for (int index = 0; index < 39; index++)
        output.words[index] = 2 * input.words[index];
    return output;
}

int classify(int key)
{
    switch (key) {
    case 0: return 10;
    case 1: return narrow(1, 1, 1, 1, key);
    case 2: return 30;
    case 3: return square(key);
    case 4: return 50;
    case 5: return 60;
    default: return -1;
    }
}

static __attribute__((noinline)) void fill(uint32_t *words, int count, uint32_t seed)
{
    _Alignas(64) volatile uint32_t window[1024];
    for (int index = 0; index < count; index++)
        words[index] = window[index % 1024] = seed + index + (uintptr_t)window % 64;
}

/* Far more stack than a new goroutine has, with pointers into it. */
uint64_t deep(uint32_t seed)
{
    uint32_t words[20000];
    uint64_t sum = 0;
    fill(words, 20000, seed);
    for (int index = 0; index < 20000; index++)
        sum += words[index];
    __asm__("notq %0" : "+r"(sum));
    return ~sum;
}
