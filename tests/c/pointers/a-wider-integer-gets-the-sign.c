#include "check.h"

#ifdef __SIZEOF_INT128__
typedef unsigned __int128 wide;
#else
typedef unsigned long long wide;
#endif

#pragma GCC diagnostic ignored "-Wpointer-to-int-cast"
static const wide folded = (wide)(void *)-2;

int main(void)
{
    char *volatile high = (char *)-2, *volatile low = (char *)2;
    CHECK(folded == (wide)-2);
    CHECK((wide)high == (wide)-2);
    CHECK((wide)low == 2);
}
