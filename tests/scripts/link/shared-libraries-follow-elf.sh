# Visibility, interposition, sonames, versions and thread-local storage, with gcc on either side.
pair() {
    $1 -shared -fPIC library.c -Wl,-soname,libparts.so.1,--version-script=exports.map -o libparts.so.1
    ln -sf libparts.so.1 libparts.so
    $2 -I "$TESTS/c" -pthread main.c -L. -lparts '-Wl,-rpath,$ORIGIN' -o program
    ./program
    shows 'NEEDED.*\[libparts.so.1\]' readelf -d program
    shows 'digits@@PARTS_1.0' nm -D libparts.so
    lacks 'secret|unlisted|__dso_handle' nm -D libparts.so
    shows 'GNU_STACK .* RW  ' readelf -lW libparts.so
}
pair "$CC -O0" "$CC -O1"
pair "$CC -O1" "$CC -O0 -fno-pie -no-pie"
pair "$CC -O1" gcc
pair gcc "$CC"
