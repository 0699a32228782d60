# The objects and the order of the messages are those of one command for each source.
mkdir together apart
for n in 1 2 3 4 5 6; do
    seq $((n % 2 ? 1000 : 1)) | sed "s/.*/int f${n}_&(int x) { return x * &; }/" >part$n.c
    echo "#warning from $n" >>part$n.c
done
(cd together && $CC -c ../part?.c 2>messages)
(cd apart && for source in ../part?.c; do $CC -c $source; done 2>messages)
diff -r together apart

echo 'int broken(' >broken.c
fails 'broken.c' $CC -w -c broken.c part2.c
test -e part2.o
