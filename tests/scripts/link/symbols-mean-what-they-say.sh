# targets: x86_64 aarch64
source "$TESTS/scripts/link/linkers.bash"
assemble number '.globl number' '.set number, 4321'
source_file main 'extern char number[];' 'char *volatile stored = number;' \
    'int main(void) { printf("%ld %ld", (long)number, (long)stored); }'
embedded -fPIC main.c number.o
prints '4321 4321' $RUN ./a.out

source_file hidden '__attribute__((visibility("hidden"))) int helper(void);' 'int call(void) { return helper(); }'
refused helper -shared -fPIC hidden.c

source_file library 'int kept;'
echo 'ONE { global: kept; /* lost; */ wild*; local: other; *; };' >complete.map
echo 'ONE { global: kept; }; TWO { lost; } ONE;' >stale.map
for link in "$CC" alone; do $link -shared library.c -Wl,--no-undefined-version,--version-script=complete.map; done
refused lost -shared library.c -Wl,--no-undefined-version,--version-script=stale.map

source_file start 'void _init(void) { printf("started "); }'
handed_over "must call '_init'" -shared -fPIC -nostartfiles start.c
shows '\(INIT\)' readelf -d a.out

# A program that exports everything also exports the ends of its data.
source_file ends '#include <dlfcn.h>' 'char filled[9] = {1}, empty[9];' \
    'int main(void) { char *middle = dlsym(0, "_edata"), *last = dlsym(0, "_end");' \
    '    printf("%d", filled + 9 <= middle && middle <= empty && empty + 9 <= last); }'
embedded -rdynamic ends.c
prints 1 $RUN ./a.out

source_file asked 'int asked(void) { return 1; }' 'int spare(void) { return 2; }' 'int main(void) { return 0; }'
embedded asked.c -ffunction-sections -Wl,--gc-sections -u asked
shows asked nm a.out
lacks spare nm a.out

source_file lacking 'int first(void), second(void);' 'int main(void) { return first() + second(); }'
for name in first second; do refused "undefined reference to '$name' in lacking.c" lacking.c; done

source_file literal 'extern char etext[];' 'int main(void) { printf("%d", "constant" >= etext); }'
handed_over etext literal.c
prints 1 $RUN ./a.out

source_file early '__attribute__((constructor)) static void start(void) { printf("early "); }' 'int main(void) { return 0; }'
source_file late '__attribute__((constructor(65535))) static void start(void) { printf("late"); }'
embedded early.c late.c
prints 'early late' $RUN ./a.out
