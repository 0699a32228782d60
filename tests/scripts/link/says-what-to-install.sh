triple=$($CC -dumpmachine)
write_hello
$CC -c hello.c
fails 'cannot find -lnone; install the development package' $CC hello.o -lnone
fails 'embedded linker cannot .* install the package binutils' env PATH= $CC hello.o -Wl,-Map,map
fails "cannot find the linker 'ld.lld'; on Debian, install the package lld" env PATH= $CC hello.o -fuse-ld=lld

mkdir -p root/usr/lib
fails "stdio.h.*libc6-dev" $CC --sysroot=root -c hello.c
fails "cannot find 'Scrt1.o'; install .* libc6-dev" $CC --sysroot=root hello.o
ln -s /usr/lib/$triple root/usr/lib
fails "cannot find 'libgcc.a', which the static glibc needs; .* libgcc-12-dev" $CC --sysroot=root -static hello.o
files hello.c hello.o root

# A dynamic link needs nothing of gcc.
ln -s /lib /lib64 root
$CC --sysroot=root hello.o
prints hello ./a.out
