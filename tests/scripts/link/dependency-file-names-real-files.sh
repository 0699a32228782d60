write_hello
$CC -c hello.c
$CC hello.o -o hello -Wl,--dependency-file=hello.d
shows '^hello:.* hello\.o' cat hello.d
lacks 'rcc-' cat hello.d
make -q -f hello.d hello

# With either linker, a name stays one word and the scratch files stay out.
mv hello.o 'two words.o'
echo 'int other;' >other.c
for linker in wild bfd; do
    $CC -fuse-ld=$linker other.c 'two words.o' -o hello -Wl,--dependency-file=hello.d
    shows '^hello:.* two\\ words\.o' cat hello.d
    lacks 'rcc-' cat hello.d
    make -q -f hello.d hello
done
