# targets: aarch64
source "$TESTS/scripts/link/linkers.bash"
source_file library 'static int answer(void);' 'int (*early(void))(void) { return answer; }' \
    'static int chosen(void) { return 21; }' 'static void *choose(void) { return chosen; }' \
    'static int answer(void) __attribute__((ifunc("choose")));' 'int (*late(void))(void) { return answer; }'
source_file main 'int (*early(void))(void), (*late(void))(void);' 'int main(void) { printf("%d", early()() + late()()); }'
for link in "$CC" alone; do
    $link -shared -fPIC -nostdlib -mbranch-protection=bti library.c -o libanswer.so
    shows BTI readelf -n libanswer.so
    $CC main.c -L. -lanswer
    QEMU_CPU=max prints 42 $RUN ./a.out
done
