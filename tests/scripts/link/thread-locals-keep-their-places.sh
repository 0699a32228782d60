# targets: x86_64 aarch64
source "$TESTS/scripts/link/linkers.bash"
source_file main '_Thread_local short small = 3;' '_Thread_local _Alignas(128) char large[128];' \
    'const char padding[PADDING] = {1};' \
    'int main(void) { char *volatile at = large; printf("%d %d", small, (int)((long)at % 128 + *at)); }'
for padding in 8 40 72 104; do
    embedded -static -DPADDING=$padding main.c
    prints '3 0' $RUN ./a.out
done

source_file library 'VISIBILITY _Thread_local int tens = 4, ones = 2;' 'int number(void) { return 10 * tens + ones; }'
source_file user '_Thread_local int tens = 9;' 'int number(void);' 'int main(void) { printf("%d", number()); }'
for options in '-DVISIBILITY= -Wl,-Bsymbolic' '-DVISIBILITY=__attribute__((visibility("protected")))'; do
    embedded -shared -fPIC library.c $options -o libnumber.so
    embedded user.c -L. -lnumber
    prints 42 $RUN ./a.out
done

source_file zeros '_Thread_local _Alignas(512) int count;' 'int *counter(void) { return &count; }'
embedded -shared -fPIC zeros.c -o zeros.so
eu-elflint --gnu-ld --quiet zeros.so

source_file plain 'extern int ones;' 'int main(void) { return ones; }'
refused ones -DVISIBILITY= plain.c library.c
source_file own 'static _Thread_local int own;' 'int next(void) { return ++own; }'
$GCC -fPIE -c own.c
fails 'own.*recompile with -fPIC' alone -shared own.o
