# targets: aarch64 powerpc
# gdb finds lines, callers and variables in frames of every shape.
cat >main.c <<'END'
struct point { short x; double y; };
static long innermost(struct point at, int size) {
    _Alignas(64) long aligned = 1234567;
    char varying[size];
    varying[0] = 'v';
    return aligned + at.x + varying[0];
}
static long growing(int size) {
    unsigned long long wide = 0x123456789;
    char varying[size];
    return innermost((struct point){-3, 2.5}, sizeof varying) + wide;
}
int main(void) {
    long double quarter = 0.25;
    return growing(5) < quarter;
}
END
$CC -g main.c -o program
shows 'No errors' llvm-dwarfdump-19 --verify program

$RUN -g "$PWD/stub" ./program &
emulator=$!
trap 'kill $emulator 2>/dev/null || true' EXIT
until [[ -S stub ]]; do
    kill -0 $emulator
    sleep 0.05
done
gdb-multiarch -nx -batch program >log 2>&1 -ex "set sysroot /usr/$TRIPLE" -ex "target remote $PWD/stub" \
    -ex 'break 6' -ex continue -ex backtrace -ex 'print aligned' -ex 'print at' -ex 'print varying[0]' \
    -ex up -ex 'print/x wide' -ex up -ex 'print quarter' -ex continue
for expected in '#0  innermost .*size=5.* at main.c:6' '#1 .* in growing .size=5. at main.c:11' \
    '#2 .* in main .. at main.c:15' '= 1234567$' '= .x = -3, y = 2.5.$' "= 118 'v'" '= 0x123456789$' \
    '= 0.25$' 'exited normally'; do
    shows "$expected" cat log
done
