source "$TESTS/scripts/link/linkers.bash"
mkdir hidden
source_file inner 'int in_program(void);' 'int inner(void) { return 2 * in_program(); }'
source_file outer 'int inner(void);' 'int outer(void) { return inner(); }'
source_file main 'int outer(void);' 'int NAME(void) { return 21; }' 'int main(void) { printf("%d", outer()); }'
$CC -shared -fPIC inner.c -o hidden/libinner.so
LD_RUN_PATH='$ORIGIN/hidden' embedded -shared -fPIC outer.c -Lhidden -linner -o libouter.so
embedded -DNAME=in_program main.c -L. -louter
prints 42 ./a.out
refused in_program -DNAME=other main.c -L. -louter
embedded -DNAME=other main.c -L. -louter -Wl,--allow-shlib-undefined

# -rpath takes the place of the variable.
LD_RUN_PATH=/first embedded -shared -fPIC inner.c -Wl,-rpath,/second
shows 'RUNPATH.*\[/second\]' readelf -d a.out
