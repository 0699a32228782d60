# targets: powerpc
# The halves of a 64-bit value are neighbours within one group of registers, and the carry joins them.
listing() {
    $CC -c "$@" -o code.o
    powerpc-linux-gnu-objdump -d --no-show-raw-insn code.o | awk -F'\t' 'NF > 1 { print $2 }' | tr -s ' '
}

echo 'long long add(long long a, long long b) { return a + b; }' >add.c
prints $'addc r4,r4,r6\nadde r3,r3,r5\nblr' listing -O1 add.c
echo 'int low(long long a, long long b) { return a * b - (a ^ b); }' >low.c
lacks 'mulhw|subf[ce]' listing -O1 low.c

# Six sums live across a call, and an odd number of other values competes with them.
cat >sums.c <<'END'
void tick(int);
long long sums(const long long *p, int n)
{
    long long a = 1, b = 2, c = 3, d = 4, e = 5, f = 6;
    for (int i = 0; i < n; i++) {
        a += p[i], b -= a, c += b, d -= c, e += d, f = -(f + e);
        tick(i);
    }
    return f;
}
END
# Prints the results of each instruction that takes a carry and of the one that made it.
results() { listing "$@" | awk -F'[ ,]+r' '/^(addc|subfc) / { low = $2 } /^(adde|subfe) / { print $2, low }'; }
for level in -O0 -O1; do
    results $level sums.c >pairs
    same "$(wc -l <pairs)" 7
    while read -r high low; do
        same "$low" $((high + 1))
        shows '^(3|5|7|9|14|16|18|20|22|24|26)$' echo "$high"
    done <pairs
done
