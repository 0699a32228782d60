# targets: x86_64 aarch64 powerpc
# Enough code for other threads to start, with calls to functions that come before and after.
count=500
{
    seq -f 'static int f%g(int *p, int n);' 0 $count
    for ((i = 0; i < count; i++)); do
        echo "static int f$i(int *p, int n) {
            static const char *const names[] = {\"f$i\", \"other\"};
            for (int i = 0; i < n; i++) p[i] += p[i + 1] * $i.5 + *names[i & 1];
            switch (n) { case 1: return f$((i + 1))(p, 2); case 2: return f$((i / 2))(p + 1, *p); }
            return n; }
            int g$i(int *p) { return f$((i * 7 % count))(p, $((i % 5))); }"
    done
    echo "static int f$count(int *p, int n) { return p[n]; }"
} >many.c

for level in -O0 -O1 -O2 '-O2 -g'; do
    $CC $level -c many.c -o several.o
    # A thread's stack is then too large to be had.
    RUST_MIN_STACK=$((1 << 60)) $CC $level -c many.c -o one.o
    cmp several.o one.o
done
