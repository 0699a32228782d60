# targets: x86_64 aarch64 powerpc
cat >main.c <<'END'
#include <stdlib.h>
#include <string.h>
static void copy(char *to, const char *text) { strcpy(to, text); }
static inline void label(char *to, const char *text) { *to = '>', copy(to + 1, text); }
int main(int argc, char **argv) {
    static char name[5], roomy[64];
    label(roomy, argv[1]);
    label(name, argv[1]);
    return strcmp(name, roomy);
}
END
ulimit -c 0
for level in 2 3; do
    $CC -O2 -D_FORTIFY_SOURCE=$level main.c -o main
    $RUN ./main abc
    shows 'buffer overflow detected' bash -c "! $RUN ./main abcd"
done

{
    echo '#include <string.h>'
    echo 'static void w0(char *p) { strcpy(p, p + 9); }'
    for i in 1 2 3; do echo "static void w$i(char *p) { $(printf "w$((i - 1))(p); %.0s" {1..9}) }"; done
    echo 'char text[99]; void all(void) { w3(text); }'
} >nested.c
$CC -O2 -D_FORTIFY_SOURCE=2 -c nested.c
test "$(size nested.o | awk 'NR == 2 { print $1 }')" -lt 5000
