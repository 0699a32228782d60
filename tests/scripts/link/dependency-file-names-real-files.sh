write_hello
$CC -c hello.c
$CC hello.o -o hello -Wl,--dependency-file=hello.d
shows '^hello:.* hello\.o' cat hello.d
lacks 'rcc-' cat hello.d
make -q -f hello.d hello
