/* Seeded operands for tests that compare rcc's arithmetic with gcc's. */
#ifndef RANDOM_H
#define RANDOM_H

#ifdef __SIZEOF_INT128__
typedef __int128 wide;
typedef unsigned __int128 unsigned_wide;
#else
typedef long long wide;
typedef unsigned long long unsigned_wide;
#endif

enum { WIDE_BITS = 8 * sizeof(wide) };

static inline unsigned random_below(unsigned limit)
{
    static unsigned long long state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (unsigned)(state >> 33) % limit;
}

/* Fills an object with runs of ones, of zeros and of noise, which reach carries and rounding ties. */
static inline void random_fill(void *object, unsigned size)
{
    unsigned char *bytes = object;
    for (unsigned i = 0, style = random_below(4); i < size; i++) {
        if (random_below(5) == 0)
            style = random_below(4);
        bytes[i] = style == 0 ? 0 : style == 1 ? 255 : style == 2 ? random_below(256) : 1 << random_below(8);
    }
}

static inline unsigned_wide random_wide(void)
{
    unsigned_wide value;
    random_fill(&value, sizeof value);
    return random_below(2) ? value : value >> random_below(WIDE_BITS);
}

#endif
