# targets: x86_64 aarch64 powerpc
# What -S writes is the program that -c writes, whoever assembles it.
variants=('-O0 -fcommon' '-O1 -fPIC -ffunction-sections' '-O1 -g' '-O0 -fno-pic -DLABELS')
[[ $TRIPLE != x86_64-* ]] || variants+=('-O1 -masm=intel')
for flags in "${variants[@]}"; do
    $CC $flags -S main.c
    $CC -c main.s -o rcc.o
    "$TRIPLE-as" --fatal-warnings main.s -o gnu.o
    llvm-mc-19 -triple="$TRIPLE" -filetype=obj main.s -o llvm.o
    for object in rcc.o gnu.o llvm.o; do
        $CC -no-pie $object -o program
        prints '14.25 zero ne b\ 1 1 7 1 1' $RUN ./program
    done
done

# Debugging information counts on every instruction's length.
$CC -O1 -g -S main.c
$CC -O1 -g -c main.c
"$TRIPLE-as" main.s -o gnu.o
described() { readelf --debug-dump=decodedline "$1"; "$TRIPLE-nm" -S --defined-only "$1" | grep -v " \.L"; }
same "$(described gnu.o)" "$(described main.o)"

shows '^main:' cat main.s
shows '\.cfi_startproc' cat main.s
shows '\.string.*"zero"' cat main.s
shows '\.long.\.L[0-9]+-\.L[0-9]+$' cat main.s
