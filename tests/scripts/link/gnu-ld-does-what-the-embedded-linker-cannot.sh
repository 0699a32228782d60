write_hello
$CC hello.c -Wl,-Map=map,--warn-common -o mapped
prints hello ./mapped
shows ' main$' cat map
fails "unrecognized option '--invented'" $CC hello.c -Wl,--invented

echo 'int puts(const char *); void greet(void) { puts("loaded"); }' >library.c
$CC -shared -fPIC library.c -Wl,-init,greet -o library.so
prints $'loaded\nhello' env LD_PRELOAD=./library.so ./mapped

$CC hello.c -o $'caf\xe9'
prints hello ./$'caf\xe9'
