#include <alloca.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>

#include "check.h"
#include "shapes.h"

#define NAMED(name) __asm__("example.com/demo." name)
#define GO(name) NAMED(name) __attribute__((go_abi0))

struct three { unsigned char bytes[3]; };
struct division { uint32_t quotient; bool exact; uint64_t rest; double half; };

int64_t add(int64_t, int64_t) GO("add");
int64_t packed(int8_t, uint8_t, int16_t, struct three, int32_t, float, bool) GO("packed");
int8_t negate(int8_t) GO("negate");
struct division divide(uint32_t, uint32_t) GO("divide");
float scale(float) GO("scale");
int64_t clobber(int64_t) GO("clobber");
int64_t frames(int64_t) GO("frames");
int64_t triangle(int64_t) GO("triangle");
int64_t measure(struct point *) GO("measure");
int64_t lookup(int64_t) GO("lookup");
int64_t shared(int64_t, int64_t) GO("shared");
void endless(void) GO("endless");

int64_t bias NAMED("bias") = 1000;
extern int64_t counter NAMED("counter");
extern const int32_t table[8] NAMED("table");
extern struct { char text[8]; const int32_t *pointer; double wide; float narrow; } mixed NAMED("mixed");

// Its values stay in the registers that a C function would preserve.
static __attribute__((noinline)) int64_t keeps_values(int64_t a, int64_t b, int64_t c, int64_t d, int64_t e)
{
    int64_t sum = 0;
    for (int i = 0; i < 3; i++)
        sum += clobber(i) + a + 2 * b + 3 * c + 4 * d + 5 * e;
    return sum;
}

// Its frame is found through both rbp and rbx.
static __attribute__((noinline)) int64_t keeps_frame(int size)
{
    _Alignas(64) volatile int64_t aligned = 7;
    volatile char *bytes = alloca(size);
    bytes[0] = 2;
    int64_t result = clobber(30);
    return result + aligned + bytes[0];
}

static void trapped(int signal)
{
    _Exit(0);
}

int main(void)
{
    CHECK_EQ(add(add(1, 2), add(30, 1L << 40)), 33 + (1L << 40));
    CHECK_EQ(packed(-1, 200, -3000, (struct three){{9, 9, 4}}, -50000, 7.9f, true), -52789);
    CHECK_EQ(negate(5), -5);
    struct division division = divide(17, 5);
    CHECK(division.quotient == 3 && !division.exact && division.rest == 2 && division.half == 8.5);
    CHECK(divide(20, 5).exact);
    CHECK_DOUBLE(scale(4), -6.0);

    CHECK_EQ(keeps_values(1, 2, 3, 4, 5), 168);
    CHECK_EQ(keeps_frame(10), 39);
    int64_t (*volatile pointers[])(int64_t) __attribute__((go_abi0)) = {frames, triangle};
    CHECK_EQ(pointers[0](11), 44);
    CHECK_EQ(pointers[1](10), 55);
    CHECK_EQ(triangle(0), 0);
    CHECK_EQ(shared(2, 3), 5);
    CHECK_EQ(measure(&(struct point){.x = 100, .y = 5}), 326);

    CHECK(lookup(0) == 995 && lookup(1) == 1000 && lookup(2) == 1113 && counter == 3);
    CHECK_EQ((uintptr_t)table % 32, 0);
    CHECK_STR(mixed.text, "Abé");
    CHECK(mixed.pointer == table + 2 && mixed.wide == 2.5 && mixed.narrow == -0.25);

    signal(SIGTRAP, trapped);
    endless();
    return 1;
}
