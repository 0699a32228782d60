cat >calls.c <<'END'
#include <fcntl.h>
#include <string.h>
#include <unistd.h>
void warns(void) __attribute__((warning("do not"), noinline)), forbidden(void) __attribute__((error("never")));
void warns(void) { sync(); }
static void unused(void) { warns(), forbidden(); }
static inline void large(int size) { if (size > 3) warns(), forbidden(); }
static int create(char *path, int flags, int mode) { *strcpy(path, "x") = 'y'; return mode ? open(path, flags, mode) : open(path, flags); }
static long take(char *to, int much) { return much & 1 ? read(0, to, 100) : 0; }
long use(int mode) { char path[9]; large(SIZE); return create(path, O_CREAT, mode | 0600) + take(path, mode * 2); }
END
prints '' $CC -O2 -D_FORTIFY_SOURCE=2 -DSIZE=1 -Werror -c calls.c
fails 'calls.c:7:.*attribute error: never' $CC -O2 -DSIZE=4 -c calls.c
fails 'calls.c:7:.*attribute warning: do not' $CC -O2 -DSIZE=4 -c calls.c
lacks 'calls.c:6:' bash -c "! $CC -O2 -DSIZE=4 -c calls.c"
