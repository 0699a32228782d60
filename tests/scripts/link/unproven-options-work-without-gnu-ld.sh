source "$TESTS/scripts/link/linkers.bash"
source_file main 'int value(void), alias(void);' 'int main(void) { printf("%d %d", value(), alias()); }'
source_file value 'int value(void) { return 1; }'
source_file wrapper 'int __real_value(void);' 'int __wrap_value(void) { return 10 + __real_value(); }'
source_file other 'int other(void) { return 3; }'
$CC -fPIC -c value.c wrapper.c other.c
$CC ar rcs libparts.a value.o wrapper.o other.o
echo '--wrap=value --defsym=alias=other' >options
for link in "$CC" alone; do
    $link main.c -Wl,@options libparts.a
    prints '11 3' ./a.out
    $link -shared -fPIC main.c libparts.a -Wl,--exclude-libs,ALL -o library.so
    lacks ' value' nm -D library.so
    shows 'GNU' $link -Wl,--version
done
shows "GNU ld does this link: the linker's option '--wrap=value'" $CC -v main.c -Wl,--wrap=value,--defsym=alias=other libparts.a
