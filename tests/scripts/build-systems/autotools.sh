# configure finds the same as with gcc, and libtool builds and installs both kinds of library.
source "$TESTS/scripts/build-systems/common.bash"
copy_tally
autoreconf --install
mkdir by-gcc
(cd by-gcc && ../configure --quiet CC=gcc)
./configure CC="$CC" --prefix="$PWD/prefix" >log
diff config.h by-gcc/config.h
shows 'dependency style of .* gcc3' cat log
shows 'whether to build shared libraries... yes' cat log

shows '^PASS: check-tally' make check
make install
prints 2.5 prefix/bin/check-tally
made_by_rcc prefix/lib/libtally.a
made_by_rcc prefix/lib/libtally.so.2.1.0
shows 'NEEDED.*libtally\.so\.2' readelf -d prefix/bin/check-tally
lacks 'private' nm -D prefix/lib/libtally.so
