cat >unit.c <<'END'
double scale(double *values, int count) { double sum = 0; while (count--) sum += values[count] / 3; return sum; }
END
$CC -O2 -c unit.c -o plain.o
$CC --help=ignored | sed '/C++ alone/,$d' | awk '/^  -/ && !/\*/ { print $1 }' >listed
test "$(wc -l <listed)" -gt 150
for prefix in '' no-; do
    prints '' $CC -O2 $(sed "s/\[no-\]/$prefix/" listed) -c unit.c
    cmp plain.o unit.o
done
fails "does not support '-fno-pcc-struct-return'" $CC --target=powerpc-linux-gnu -fno-pcc-struct-return -c unit.c
