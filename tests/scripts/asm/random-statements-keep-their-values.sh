# targets: x86_64 aarch64 powerpc
# Statements with random constraints, register variables, clobbers and labels, among live values.
python3 generate.py "${TRIPLE%%-*}" "${SEED:-1}" >program.c
for level in -O0 -O1; do
    $CC $level program.c -o program
    prints '' $RUN ./program
done
