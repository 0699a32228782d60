# A script gives what the same program gives when it is linked, whether or not it needs the full linker.
outcome() { "$@" -n 27 2>&1 || echo "status $?"; }
behaves_as_linked() {
    gcc -xc "$1" -lm -o "linked/$1"
    same "$(outcome $CC "${@:2}" -run "$1")" "$(outcome "linked/$1")"
}
mkdir linked

# Only the full linker needs a temporary directory.
shows 'status 3' outcome env TMPDIR=/absent $CC -run plain.c
behaves_as_linked plain.c
behaves_as_linked plain.c -O2 -fPIC -fcf-protection
behaves_as_linked plain.c -g

echo '_Thread_local int own = 4; int main(void) { return ++own; }' >threads.c
behaves_as_linked threads.c

cat >replaces.c <<'END'
#include <string.h>
static char arena[1 << 16], *next = arena;
void *malloc(size_t size) { return (next += size + 15 & ~15) - (size + 15 & ~15); }
void free(void *block) {}
int main(void) { return strdup("text") == arena ? 5 : 6; }
END
behaves_as_linked replaces.c

echo 'int absent(void); int main(void) { return absent(); }' >unresolved.c
fails "undefined reference to 'absent'" $CC -run unresolved.c
