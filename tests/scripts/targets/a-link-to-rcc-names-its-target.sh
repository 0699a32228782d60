# targets: x86_64 aarch64 powerpc
# A link called TRIPLE-rcc compiles and links for that target, without another compiler.
ln -s "$(command -v "${CC%% *}")" "$TRIPLE-rcc"
write_hello
prints "$TRIPLE" "./$TRIPLE-rcc" -dumpmachine
"./$TRIPLE-rcc" hello.c -o hello
prints hello $RUN ./hello

machine() { readelf -h "$1" | grep Machine:; }
$GCC -c hello.c
same "$(machine hello)" "$(machine hello.o)"
