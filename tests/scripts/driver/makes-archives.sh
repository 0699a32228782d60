mkdir left right
echo 'int first(void) { return 1; }' >left/part.c
echo 'int second(void) { return 20; }' >right/part.c
echo 'int third(void) { return 300; }' >a-rather-long-member-name.c
echo 'int first(void), second(void), third(void); int main(void) { return first() + second() + third() != SUM; }' >main.c
for source in left/part right/part a-rather-long-member-name; do $CC -c $source.c -o $source.o; done

$CC ar rcs libparts.a left/part.o right/part.o
$CC ar -q -c libparts.a a-rather-long-member-name.o
ar rcsD gnu.a left/part.o right/part.o a-rather-long-member-name.o
prints "$(ar t gnu.a)" $CC ar t libparts.a
same "$(nm -s libparts.a)" "$(nm -s gnu.a)"
gcc -DSUM=321 main.c -L. -lparts
./a.out

sed -i s/300/400/ a-rather-long-member-name.c
$CC -c a-rather-long-member-name.c
$CC ar r libparts.a a-rather-long-member-name.o
$CC ranlib libparts.a
$CC -DSUM=421 main.c libparts.a
./a.out

$CC ar d libparts.a part.o
prints a-rather-long-member-name.o $CC ar t libparts.a
(cd left && $CC ar x ../libparts.a)
cmp {left/,}a-rather-long-member-name.o

before=$(cksum libparts.a main.c)
fails "cannot read 'absent.o'" $CC ar r libparts.a absent.o
fails "'main.c' is not a valid archive" $CC ar r main.c left/part.o
fails 'would overwrite' $CC ar q libparts.a libparts.a
fails "does not support 'rT'" $CC ar rT libparts.a left/part.o
same "$(cksum libparts.a main.c)" "$before"
