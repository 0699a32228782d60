# An attribute, label or pragma after a definition or a use acts as if it had come first.
cat >template.c <<'END'
#pragma message "once"
int port(void);
extern int optional;
extern __thread int level;
FIRST
int count = 1;
const int limit = 2;
static int small(void) { return 3; }
int step(void) { return count++ + limit + small() + port() + level + (&optional != 0); }
int twice(void) { return step() + step(); }
LAST
END
# same_either_way DECLARATIONS
same_either_way() {
    sed "s/FIRST/$1/; s/LAST//" template.c | $CC -O1 -fPIC -fvisibility=hidden -c -xc - -o first.o 2>/dev/null
    sed "s/LAST/$1/; s/FIRST//" template.c | $CC -O1 -fPIC -fvisibility=hidden -c -xc - -o last.o 2>messages
    prints 1 grep -c 'note.*once' messages
    cmp first.o last.o
    fails differ cmp plain.o last.o
}
sed 's/FIRST\|LAST//' template.c | $CC -O1 -fPIC -fvisibility=hidden -c -xc - -o plain.o 2>/dev/null
for attribute in weak 'section("own")' 'aligned(256)' 'visibility("default")'; do
    same_either_way "extern int count __attribute__(($attribute));"
    same_either_way "int step(void) __attribute__(($attribute));"
done
same_either_way 'extern const int limit __attribute__((weak));'
same_either_way 'extern int optional __attribute__((weak));'
same_either_way 'static int small(void) __attribute__((noinline));'
same_either_way 'int port(void) __attribute__((returns_twice));'
same_either_way 'extern __thread int level __attribute__((tls_model("initial-exec")));'
same_either_way 'int port(void) __asm__("port64"); extern int count __asm__("total");'
same_either_way 'int port(void) __attribute__((noplt));'
same_either_way 'int step(void) __attribute__((optimize(0)));'
same_either_way '#pragma weak optional'
same_either_way '#pragma redefine_extname port port64'
same_either_way '_Pragma("GCC visibility push(default)") int step(void); _Pragma("GCC visibility pop")'
