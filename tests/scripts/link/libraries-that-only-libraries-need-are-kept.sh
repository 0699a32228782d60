echo 'int inner(void) { return 7; }' >inner.c
echo 'int inner(void); int outer(void) { return inner(); }' >outer.c
echo 'int spare;' >spare.c
echo 'int outer(void); int main(void) { return outer() != 7; }' >main.c
for name in inner outer spare; do $CC -shared -fPIC $name.c -o lib$name.so; done
needed() { readelf -d a.out | grep -o 'lib[a-z]*\.so' | xargs; }

$CC main.c -L. -Wl,--as-needed -louter -lspare -linner '-Wl,-rpath,$ORIGIN'
./a.out
prints 'libouter.so libinner.so libc.so' needed

# A library that names its dependency brings it along itself.
$CC -shared -fPIC outer.c -L. -linner -o libouter.so
$CC main.c -L. -louter -linner
prints 'libouter.so libc.so' needed
