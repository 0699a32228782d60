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

write_hello
for link in "$CC" alone; do
    for option in -R,/dir -R/dir -rpath,/dir,-uputs,--sort-section=name,--sort-common=descending; do
        $link hello.c -Wl,$option
        prints hello ./a.out
        shows 'RUNPATH.*\[/dir\]' readelf -d a.out
    done
    $link -shared -fPIC value.c -Wl,-hlibvalue.so.2,-Bno-symbolic
    shows 'SONAME.*\[libvalue.so.2\]' readelf -d a.out
    $link hello.c -Wl,-no-pie
    prints hello ./a.out
    shows 'EXEC' readelf -h a.out
    $link hello.c -Wl,-rpath, -lm
    lacks 'RUNPATH.*lm' readelf -d a.out
    shows 'hello.c|crti.o' $link hello.c -Wl,-t
done
