# The names of .dwo files, and what a running program shows through them.
mkdir out
cat >main.c <<'END'
_Thread_local long before[3] = {1}, outer = 17;
void stop(void) {}
int main(void) {
    static _Thread_local int inner = 40;
    for (int step = 2; step < 3; step++) {
        inner += step;
        stop();
    }
}
END
echo nop >other.s
watch() { gdb -nx -batch "$1" -ex 'break stop' -ex run -ex up -ex 'printf "%d %d %d\n", outer, inner, step'; }
for options in -g '-g -gsplit-dwarf' '-gdwarf-4 -gsplit-dwarf'; do
    $CC $options main.c -o out/program
    shows '^17 42 2$' watch out/program
done
$CC -g -gsplit-dwarf main.c
$CC -g -gsplit-dwarf main.c -o main
$CC -gsplit-dwarf -c other.s -o out/x.y.obj
same "$(echo *.dwo out/*.dwo)" 'a-main.dwo main.dwo out/program-main.dwo out/x.y.dwo'

# The assembler does the splitting for a listing.
rm ./*.dwo
$CC -g -gsplit-dwarf -S main.c
test ! -e main.dwo
$CC -gsplit-dwarf -c main.s
$CC main.o -o main
shows '^17 42 2$' watch main

rm main.dwo
$CC -g -gsplit-dwarf -gno-split-dwarf -c main.c
fails 'No such file' $CC -g -gsplit-dwarf -c main.c -o missing/main.o
test ! -e main.dwo
