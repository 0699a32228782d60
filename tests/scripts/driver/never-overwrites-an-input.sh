write_hello
echo 'int part;' >part.h
$CC -c hello.c
ln -s hello.c symbolic.c
ln hello.c hard.c
echo '{ global: main; };' >exports.map
$CC -shared -fPIC hello.c -o libhello.so
before=$(cksum ./*)

fails "would overwrite the input 'hello.c'" $CC hello.c -o hello.c
fails 'would overwrite' $CC -c hello.c -o ./hello.c
fails 'would overwrite' $CC -E hello.c -o symbolic.c
fails 'would overwrite' $CC -c hello.c -o hard.c
fails 'would overwrite' $CC hello.o -o hello.o
fails "would overwrite the input '.*part.h'" $CC -c -include part.h hello.c -o part.h
fails 'would overwrite' $CC -c hello.c -MD -MF hello.c
fails 'would overwrite' $CC -shared hello.o -Wl,--version-script=exports.map -o exports.map
fails 'would overwrite' $CC -shared -L. -lhello -o libhello.so
fails 'would overwrite' $CC hello.o -Wl,--dependency-file=hello.o
fails 'would overwrite' $CC hello.o -Wl,-dependency-file,hello.c hello.c
same "$(cksum ./*)" "$before"

# A soname is no input.
$CC -shared -fPIC hello.c -Wl,-soname,libhello.so -o libhello.so
