# targets: x86_64 aarch64 powerpc
# An unwinder passes through frames of every shape, and finds the registers that they have saved.
$GCC -O2 -fexceptions -c catcher.c
variants=(-O0 -O1 '-O1 -fstack-clash-protection')
[[ $TRIPLE != aarch64-* ]] || variants+=('-O1 -mbranch-protection=standard')
for options in "${variants[@]}"; do
    $CC $options frames.c catcher.o -o program
    prints '1 2 3 4 5 6 7 8 9 10 0.5 1.5 2.5 3.5' $RUN ./program
done
