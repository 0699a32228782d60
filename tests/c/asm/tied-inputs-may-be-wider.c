#include "check.h"

#ifdef __SIZEOF_INT128__
typedef __int128 two_words;
#else
typedef long long two_words;
#endif

int main(void)
{
    volatile two_words wide = (two_words)7 << 8 * sizeof(long) | 42;
    long low;
    __asm__("" : "=r"(low) : "0"(wide));
    CHECK_EQ(low, 42);
}
