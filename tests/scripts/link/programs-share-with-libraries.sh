# targets: x86_64
source "$TESTS/scripts/link/linkers.bash"
source_file library 'const int limits[2] = {7, 8};' 'VISIBILITY int count;' 'void callback(void) { count++; }' \
    'int knows(void (*function)(void)) { return function == callback; }'
$GCC -shared -fPIC -DVISIBILITY= library.c -o libshared.so

source_file address 'void callback(void);' 'int knows(void (*)(void));' 'int main(void) { printf("%d", knows(callback)); }'
$GCC -fno-pie -c address.c
handed_over "'callback'.*one address" -no-pie address.o -L. -lshared
prints 1 $RUN ./a.out

source_file constant '#include <unistd.h>' 'extern const int limits[2];' \
    'int main(void) { printf("%d", (int)read(0, (void *)limits, 1)); }'
$GCC -c constant.c
$CC constant.o -L. -lshared
prints -1 $RUN ./a.out </dev/zero

source_file table 'void callback(void);' 'extern const int limits[2];' 'int knows(void (*)(void));' \
    'void (*const table[])(void) = {callback};' 'int main(int count, char **words) { printf("%d %d", knows(table[count - 1]), limits[count]); }'
for link in "$CC" alone; do
    $link -fno-pie -no-pie table.c -L. -lshared
    prints '1 8' ./a.out
done

assemble untyped '.text' '.globl untyped' 'untyped: mov $1, %eax' 'ret'
source_file caller 'int untyped(void);' 'int call(void) { return untyped(); }'
source_file rival 'int call(void);' 'int untyped(void) { return 2; }' 'int main(void) { printf("%d", call()); }'
for link in "$CC" alone; do
    $link -shared -fPIC caller.c untyped.o -Wl,-Bsymbolic-functions -o libbound.so
    $link rival.c -L. -lbound
    prints 1 ./a.out
done

source_file pair 'int pair[2] = {1, 2};' 'int second(void) { return pair[1]; }' \
    '__asm__(".globl first; .type first, @object; .set first, pair; .size first, 4");'
$GCC -shared -fPIC pair.c -o libpair.so
source_file first 'extern int first;' 'int second(void);' 'int main(void) { printf("%d%d", first, second()); }'
handed_over 'only the start' first.c -L. -lpair
prints 12 ./a.out

source_file variable 'extern int count;' 'void callback(void);' 'int main(void) { callback(); printf("%d", count); }'
$GCC -c variable.c
embedded -s variable.o -L. -lshared
prints 1 $RUN ./a.out
lacks symtab readelf -S a.out
$GCC -shared -fPIC '-DVISIBILITY=__attribute__((visibility("protected")))' library.c -o libshared.so
refused protected variable.o -L. -lshared

assemble text '.text' '.globl address' 'address: movabs $address, %rax' 'ret'
handed_over 'not position-independent' -shared text.o -z notext
shows TEXTREL readelf -d a.out
refused 'read-only|position-independent' -shared text.o -z text
