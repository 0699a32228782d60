source "$TESTS/scripts/link/linkers.bash"
# -run has a linker of its own, which must protect and refuse what the others do.
source_file constant '#include <unistd.h>' 'const char *const names[] = {"one"};' \
    'int main(void) { printf("%d", (int)read(0, (void *)names, 1)); }'
prints -1 $CC -run constant.c </dev/zero

source_file hidden '__attribute__((visibility("hidden"))) int puts(const char *);' 'int main(void) { return puts(""); }'
fails puts $CC -run hidden.c
source_file plain 'extern int errno;' 'int main(void) { return errno; }'
fails errno $CC -run plain.c
source_file start 'void _start(void) {}' 'int main(void) { return 0; }'
fails 'multiple definition of .?_start' $CC -run start.c

mkdir own
source_file cosine 'double cos(double angle) { return 9; }'
source_file main 'double cos(double);' 'int main(int count, char **words) { printf("%g", cos(count)); }'
$CC -c cosine.c
$CC ar rcs own/libm.a cosine.o
prints 9 $CC -Lown -run main.c
