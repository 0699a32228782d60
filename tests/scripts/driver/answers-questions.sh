shows "^rcc [0-9]" $CC --version
shows 'Free Software Foundation' $CC --version
shows 'GNU' $CC -Wl,--version
prints "$(gcc -dumpmachine)" $CC -dumpmachine
prints "$($CC -E -P -xc - <<<'__GNUC__')" $CC -dumpversion
prints "$($CC -E -P -xc - <<<'__GNUC__.__GNUC_MINOR__.__GNUC_PATCHLEVEL__' | tr -d ' ')" $CC -dumpfullversion
test "$($CC -print-file-name=libc.so)" -ef "$(gcc -print-file-name=libc.so)"
test "$($CC --print-libgcc-file-name)" -ef "$(gcc -print-libgcc-file-name)"
prints libnone.so $CC -print-file-name=libnone.so
prints ld $CC -print-prog-name=ld
shows '^libraries: =.*/usr/lib' $CC -print-search-dirs
shows '^ /usr/include$' $CC -v -E -xc /dev/null
files

headers=$(XDG_CACHE_HOME=$PWD/cache $CC -print-file-name=include)
echo '#include <stddef.h>' >uses.c
fails 'stddef.h' $CC -nostdinc -c uses.c
$CC -nostdinc -isystem "$headers" -c uses.c

write_hello
shows 'compile .* ms wall' $CC -ftime-report -c hello.c
shows 'puts' $CC --emit=ir hello.c
