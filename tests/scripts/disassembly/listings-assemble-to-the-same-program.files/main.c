#include <execinfo.h>
#include <stdio.h>

extern int absent(void) __attribute__((weak));
_Thread_local int own = 3;
static _Thread_local long zeroed;
int tentative;
__attribute__((visibility("hidden"), aligned(64))) short aligned[3] = {1, -2};
__attribute__((section("my data"))) char apart[] = "a\"b\\c\377" "1\n";
static const char *const words[] = {"zero", "one" + 1, &apart[2]};
static int started, rax = 5, größe = 6;

__attribute__((constructor(200))) static void start(void) { started = 1; }

static __attribute__((noinline)) double choose(int key)
{
    switch (key) {
    case 0: return 1.5;
    case 1: return own++;
    case 2: return rax++;
    case 3: return größe++;
    case 4: return ++zeroed;
    case 5: return aligned[1];
    default: return -0.25;
    }
}

static __attribute__((noinline)) double offset(int key) { return choose(key); }
double other_name(int) __attribute__((alias("offset")));

int depth(void)
{
    void *frames[8];
    return backtrace(frames, 8) > 2;
}

#ifdef LABELS
static int jump(int which)
{
    static const int distances[] = {0, &&second - &&first};
    goto *(&&first + distances[which]);
first:
    if (started)
        return choose(0);
second:
    __asm__(".p2align 4\n1: nop\n.pushsection .rodata\n.long 1b - .\n.popsection");
    return 7;
}
#else
static int jump(int which) { return which ? 7 : 1; }
#endif

int main(void)
{
    double sum = 0;
    for (int key = 0; key < 7; key++)
        sum += other_name(key);
    printf("%g %s %s %.2s %d %d %d %d %d\n", sum, words[0], words[1], words[2], started + tentative,
           jump(0), jump(1), !absent, depth());
}
