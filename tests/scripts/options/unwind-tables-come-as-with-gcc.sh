# targets: x86_64 aarch64 powerpc
echo 'void put(int); void start(void) { put(1); put(2); }' >boot.c
tables() { readelf -SW "$1" | grep -c ' \.eh_frame' || true; }
none='-fno-asynchronous-unwind-tables -fno-unwind-tables'
for options in '' -fno-asynchronous-unwind-tables -fno-unwind-tables "$none" "$none -funwind-tables" "$none -fexceptions"; do
    $CC $options -c boot.c -o ours.o
    $GCC $options -c boot.c -o theirs.o
    same "$(tables ours.o)" "$(tables theirs.o)"
done
