# targets: x86_64
# A vector travels in a register only if the features have one that wide.
for options in '-msse2 -DSIZE=16' '-msse2 -DSIZE=32' '-mavx -DSIZE=32' '-mavx -DSIZE=64' '-mavx512f -DSIZE=64'; do
    $GCC -w $options -c sides.c -DCALLER -o gcc-caller.o
    $GCC -w $options -c sides.c -o gcc-callee.o
    for level in -O0 -O1; do
        $CC $level $options sides.c -DCALLER gcc-callee.o -o calls
        $CC $level $options sides.c gcc-caller.o -o is-called
        can_run ${options% *} || continue
        prints '214,20410 3,300 8,800 15,906 1609,2500 ' ./calls
        prints '214,20410 3,300 8,800 15,906 1609,2500 ' ./is-called
    done
done
