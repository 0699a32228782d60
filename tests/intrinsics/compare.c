/* Runs both compilers' build of each probe of names.h on the same random blocks. */

#include <stdio.h>
#include <string.h>

#include "probe.h"

enum { ROUNDS = 200 };

#define NAME(name) void ours##name(struct block *), theirs##name(struct block *);
#include "names.h"
#undef NAME

static unsigned long long next(void)
{
    static unsigned long long state = 88172645463325252;
    state ^= state << 13, state ^= state >> 7, state ^= state << 17;
    return state;
}

/* Uniform bits seldom give equal lanes, small counts or floats of like size, so each round has a style. */
static void fill(unsigned char *bytes, size_t size, int style)
{
    static const unsigned char edges[] = { 0, 0, 1, 0x7f, 0x80, 0xff, 0xff, 'a' };
    for (size_t at = 0; at < size; at += 8) {
        union { unsigned long long bits; double number; float pair[2]; unsigned char each[8]; } word = { next() };
        if (style == 1)
            for (int byte = 0; byte < 8; byte++)
                word.each[byte] = edges[word.each[byte] % 8];
        else if (style == 2)
            word.bits %= 70;
        else if (style == 3)
            word.bits &= 0x3f0000001f;
        else if (style == 4)
            word.number = (short)next() / 4.0;
        else if (style == 5)
            word.pair[0] = (short)next() / 4.0f, word.pair[1] = (signed char)next() / 2.0f;
        memcpy(bytes + at, &word, 8);
    }
}

/* Which of two NaNs survives depends on the order of the operands, and gcc may exchange them. */
static int are_both_nans(const char *name, const unsigned char *ours, const unsigned char *theirs, int at)
{
    float a, b;
    double c, d;
    if (!strstr(name, "add") && !strstr(name, "mul") && !strstr(name, "msub") && !strstr(name, "_dp_"))
        return 0;
    memcpy(&a, ours + at / 4 * 4, 4), memcpy(&b, theirs + at / 4 * 4, 4);
    memcpy(&c, ours + at / 8 * 8, 8), memcpy(&d, theirs + at / 8 * 8, 8);
    if (strstr(name, "_ps_") || strstr(name, "_ss_"))
        return a != a && b != b;
    return (strstr(name, "_pd_") || strstr(name, "_sd_")) && c != c && d != d;
}

static void print(const char *label, const unsigned char *bytes)
{
    printf("  %-7s", label);
    for (int at = 0; at < 32; at++)
        printf("%s%02x", at % 4 ? "" : " ", bytes[at]);
    putchar('\n');
}

void interrupt(void) { fflush(stdout); }

static struct block blocks[ROUNDS];

static int agrees(const char *name, void ours(struct block *), void theirs(struct block *))
{
    for (int round = 0; round < ROUNDS; round++) {
        struct block our = blocks[round], their = our;
        ours(&our), theirs(&their);
        int is_same = !memcmp(our.memory, their.memory, sizeof our.memory)
                   && !memcmp(our.variables, their.variables, sizeof our.variables);
        for (int at = 0; at < 64; at++)
            is_same &= our.result[at] == their.result[at] || are_both_nans(name, our.result, their.result, at);
        if (!is_same) {
            printf("%s differs in round %d\n", name, round);
            print("first", our.arguments[0]), print("second", our.arguments[1]);
            print("rcc", our.result), print("gcc", their.result);
            return 0;
        }
    }
    return 1;
}

int main(void)
{
    int agreed = 0;
    for (int round = 0; round < ROUNDS; round++) {
        struct block *b = &blocks[round];
        for (int index = 0; index < 64; index++)
            fill(b->arguments[index], 64, round % 4 ? round / 4 % 6 : next() % 6);
        if (round % 16 == 1)
            memcpy(b->arguments[1], b->arguments[0], 64);
        fill(b->memory, sizeof b->memory, 0);
        for (int index = 0; index < 16; index++)
            b->indices64[index / 2] = b->indices32[index] = (signed char)next() / 2;
    }
#define NAME(name) agreed += agrees(#name, ours##name, theirs##name);
#include "names.h"
    printf("%d agree\n", agreed);
}
