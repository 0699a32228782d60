cat >unit.c <<'END'
#include <stdio.h>
#include <string.h>
static inline int length(const char *text) { return strlen(text); }
static inline int order(const char *text) { return strcmp(text, "b"); }
static inline void copy(void *to, const void *from, int size) { memcpy(to, from, size); }
int use(char *to, char *from) {
    printf("line\n");
    copy(to, from, 24);
    return length("four") + order("a") + !memcmp(to, "word", 4);
}
END
needs() { $CC "$@" -c unit.c && nm -u unit.o | awk '!/_GLOBAL_/ { print $2 }' | xargs; }
prints 'puts' needs -O2
prints 'puts strlen' needs -O2 -fno-builtin-strlen
prints 'printf' needs -O2 -fno-builtin-puts
prints 'memcmp memcpy printf strcmp strlen' needs -O2 -ffreestanding
prints 'puts' needs -O2 -D_FORTIFY_SOURCE=2

# A unit's own puts is not the library's, and one under another name is called by that.
echo 'int puts(const char *text) { return 0; }' >>unit.c
prints 'printf' needs -O2
sed -i '$d; 1i int puts(const char *) __asm__("renamed");' unit.c
prints 'renamed' needs -O2

# At -O1 a large function gets a single sweep.
cat >large.c <<'END'
#define FOUR(x) x x x x
int printf(const char *, ...);
void large(void) { FOUR(FOUR(FOUR(printf("line\n");))) }
END
$CC -O1 -c large.c
lacks printf nm large.o
