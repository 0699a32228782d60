source "$TESTS/scripts/link/linkers.bash"
source_file main 'char *tmpnam(char *);' 'int main(void) { return !tmpnam(0); }'
for link in "$CC" alone; do
    shows 'warning: .*tmpnam. is dangerous' $link main.c
    shows 'warning: .*tmpnam. is dangerous' $link -run main.c
    lacks 'rcc-' $link main.c
done
refused 'is dangerous' main.c -Wl,--fatal-warnings -o strict
test ! -e strict

# gcc calls a nested function through code on the stack.
source_file nested 'static int apply(int (*function)(void)) { return function(); }' \
    'int main(int count, char **words) { int nested(void) { return count + 4; } printf("%d", apply(nested)); }'
gcc -c nested.c
for link in "$CC" alone; do
    shows 'nested.o.*executable stack' $link nested.o
    prints 5 ./a.out
    $link nested.o -z noexecstack
    shows 'GNU_STACK .* RW  ' readelf -lW a.out
done
