# targets: x86_64 aarch64
source "$TESTS/scripts/link/linkers.bash"
source_file plugin 'int optional(void);' 'int entry(int wanted) { return wanted ? optional() : printf("fine %.1f", 0.5); }'
source_file host '#include <dlfcn.h>' \
    'int main(void) { int (*entry)(int) = dlsym(dlopen("plugin.so", RTLD_LAZY), "entry"); return !entry || !entry(0); }'
embedded host.c -o host
embedded -shared -fPIC plugin.c -o plugin.so
prints 'fine 0.5' $RUN ./host
$TRIPLE-strip plugin.so host
prints 'fine 0.5' $RUN ./host
embedded -shared -fPIC plugin.c -z now -o plugin.so
fails '' $RUN ./host

# An import is as strong as its references, and says nothing of how the library defines it.
source_file library '__attribute__((weak)) int rare(void) { return 0; }' 'int often(void) { return 0; }'
source_file main '#include <string.h>' 'int rare(void), often(void);' \
    'int main(int count, char **words) { return count > 1 ? rare() : often() + !strlen(*words); }'
$CC -shared -fPIC library.c -o libparts.so
embedded main.c -L. -lparts
shows 'FUNC +GLOBAL +DEFAULT +UND rare' readelf -W --dyn-syms a.out
shows 'FUNC +GLOBAL +DEFAULT +UND strlen' readelf -W --dyn-syms a.out
$CC -shared -fPIC library.c -Drare=gone -o libparts.so
$RUN ./a.out
test "$($RUN ./a.out rare 2>&1 | grep -c 'undefined symbol: rare')" = 1
