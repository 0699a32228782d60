# targets: x86_64 aarch64 powerpc
setting() { sed -n "s|^// $1: ||p" "$source"; }

# The instructions and their relocations, of every object in a directory.
code() (cd "$1" && "$TRIPLE-objdump" -drz ./*.o)

# Each program is compiled at one level, and the next at another. Those of the optimiser need all of it.
levels=(-O2 -O0 -O2 -O1 -O2 -Os) turn=${#TRIPLE}
mkdir plain described
for source in "$TESTS"/c/*/*.c; do
    [[ ${source##*/} != *.*.c ]] || continue
    targets=$(setting targets) flags=$(setting flags)
    [[ -z $targets || $targets == *"${TRIPLE%%-*}"* ]] || continue
    name=${source#"$TESTS/c/"} level=${levels[turn++ % ${#levels[@]}]}
    [[ $name != optimiser/* ]] || level=-O2
    object=${name/\//-}$level.o
    $CC $level -I"$TESTS/c" $flags -w -g0 -c "$source" -o "plain/$object"
    $CC $level -I"$TESTS/c" $flags -w -g -c "$source" -o "described/$object"
done
code plain >plain.txt
code described >described.txt
shows '<main>:' grep -m1 '<main>:' plain.txt
diff -U2 -F 'file format' plain.txt described.txt >differences || { head -40 differences >&2 && false; }
