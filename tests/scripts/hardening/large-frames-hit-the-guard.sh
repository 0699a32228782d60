# targets: x86_64 aarch64 powerpc
for level in -O0 -O1; do
    $CC $level main.c -o unprotected
    $CC $level -fstack-clash-protection main.c -o protected
    for shape in 0 1 2 3; do
        fails '' $RUN ./unprotected $shape
        $RUN ./protected $shape
    done
done
