echo 'int shared; int bump(void) { return ++shared; }' >bump.c
echo 'int bump(void); int main(void) { bump(); return bump() != 2; }' >main.c
$CC -r bump.c main.c -o joined.o
$CC joined.o
./a.out

fails "common symbol 'shared' of 'bump.c'" env PATH= $CC -r -fcommon bump.c main.c -o common.o
test ! -e common.o
$CC -r -fcommon bump.c main.c -o common.o
shows 'C shared' nm common.o
