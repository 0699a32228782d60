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

gcc -flto -ffat-lto-objects -c hello.c
$CC hello.o -o fat
prints hello ./fat

echo 'SECTIONS { . = 0x100000; .text : { *(.text) } .data ALIGN(4096) : { *(.data) } /DISCARD/ : { *(*) } }' >layout.ld
echo 'int value = 3; int start(void) { return value; }' >bare.c
$CC -nostdlib -static -e start -T layout.ld bare.c -o bare
shows '^0*101000 D value' nm bare
