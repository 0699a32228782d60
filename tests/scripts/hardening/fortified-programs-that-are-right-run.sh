cat >main.c <<'END'
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static void note(const char *text) { char line[1 << 16]; snprintf(line, sizeof line, "%s", text); puts(line); }
int descend(int depth) { return depth ? descend(depth - 1) % 7 + 1 : (note("bottom"), 0); }
int main(int one, char **words) {
    char *block = malloc(8 * one), *cursor = block + 4, *grown = realloc(block, one << 20);
    cursor += grown - block;
    memcpy(cursor, "0123456789", 10 * one);
    return descend(2000 * one) > 7 || grown[13] != '9';
}
END
for level in 2 3; do
    $CC -O2 -D_FORTIFY_SOURCE=$level main.c -o main
    prints bottom ./main
done
