cat >bare.c <<'END'
void _exit(int);
__attribute__((used)) static const char mark[] = "kept though unused";
void begin(void) { _exit(0); }
END
$CC -nostartfiles -e begin bare.c -o bare
./bare
shows 'kept though unused' strings bare
fails '_exit' $CC -nostdlib -e begin bare.c

echo 'int alone(void) { return 1; }' >alone.c
$CC -ffreestanding -nostdlib -shared -fPIC alone.c -o alone.so
lacks 'NEEDED' readelf -d alone.so
