write_hello
for i in {1..600}; do echo "int f$i(int x) { return x > 3 ? x * $i : x + 1; }"; done >many.c
$CC -c many.c -o roomy.o

for limit in '-v 120000' '-d 60000'; do
    (ulimit $limit && $CC -c hello.c many.c)
    cmp many.o roomy.o
done
# A thread's stack is then too large to be had.
RUST_MIN_STACK=$((1 << 60)) $CC -c many.c
cmp many.o roomy.o

rm ./*.o
limited() (ulimit -v 120000 && exec "$@")
echo 'char table[200 << 20] = {[0 ... (200 << 20) - 1] = 1};' >large.c
fails 'error: out of memory' limited $CC -c large.c
{ echo -n 'int f(int x) { return '; printf 'x ? x : %.0s' {1..99000}; echo 'x; }'; } >deep.c
limited $CC -c deep.c 2>messages || shows 'error: out of memory' cat messages
rm -f deep.o messages
files deep.c hello.c large.c many.c

echo 'int main(void) { return undeclared(); }' >warns.c
$CC -c warns.c -o quiet.o 2>/dev/null
$CC -v -ftime-report -fno-rtti -c warns.c quiet.o 2>/dev/full
cmp warns.o quiet.o
status=0
$CC -c missing.c 2>/dev/full || status=$?
same $status 1
$CC -E warns.c -o open.i
echo '#warning this is no C' >>warns.c
$CC -E warns.c -o closed.i 2>&- <&-
cmp open.i closed.i
