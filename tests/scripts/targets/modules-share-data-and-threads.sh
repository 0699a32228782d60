# targets: x86_64 aarch64 powerpc
# A program and a library agree on every address, whichever compiler made each and however they are linked.
check() { prints ok $RUN "./$1"; }

for level in -O0 -O1; do
    $CC $level -fPIC -c library.c
    $CC -shared library.o -o libours.so
    for model in '-fPIE -pie' '-fno-pic -no-pie' '-fPIC -pie'; do
        $CC $level $model main.c -L. -lours -Wl,-rpath,"$PWD" -o dynamic
        check dynamic
    done
    # The linker shortens the library's way to its thread-locals.
    $CC $level -static main.c library.o -o static
    check static
done

$GCC -O1 main.c -L. -lours -Wl,-rpath,"$PWD" -o their-program
check their-program
$GCC -O1 main.c library.o -o their-link
check their-link
$GCC -O1 -fPIC -shared library.c -o libtheirs.so
$CC -O1 main.c -L. -ltheirs -Wl,-rpath,"$PWD" -o their-library
check their-library

$CC -O1 loader.c -o loader
check loader
