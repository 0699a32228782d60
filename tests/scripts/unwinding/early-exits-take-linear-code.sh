# text_size COUNT DECLARATION EXIT: the code for COUNT declarations, each followed by an early exit.
text_size() {
    {
        echo 'int test(void *); void release(int *); int run(int n) { while (n) {'
        for i in $(seq "$1"); do echo "${2//N/$i}; if (test(&v$i)) ${3//N/$i};"; done
        echo '}'
        for i in $(seq "$1"); do echo "out$i: n += test(0);"; done
        echo 'return n; }'
    } > exits.c
    $CC -w -fexceptions -c exits.c
    size -A exits.o | awk '$1 == ".text" { print $2 }'
}

for declaration in 'int vN __attribute__((cleanup(release))) = n' 'char vN[n]'; do
    for exit in 'return N' break continue 'goto outN'; do
        small=$(text_size 30 "$declaration" "$exit")
        large=$(text_size 300 "$declaration" "$exit")
        test "$large" -le $((13 * small))
    done
done
