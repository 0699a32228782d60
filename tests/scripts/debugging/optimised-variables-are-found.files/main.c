// Each comment names a variable as gdb must print it when that line calls `stop`.
struct pair { int low; short high; };
struct span { const char *text; double weight; };

volatile int seed = 7, sink;
volatile double half = 3.5;
__attribute__((noipa)) void stop(void) { sink++; }
__attribute__((noipa)) void use(long long value) { sink = value; }

static inline int scaled(int value, int factor) {
    int product = value * factor;
    use(product);
    stop(); // value = 7; factor = 3; product = 21
    return product + value;
}

__attribute__((noipa)) int arguments(int first, signed char narrow, long long wide, float ratio, int unused) {
    int constant = -42, next = first + 1;
    stop(); // first = 7; narrow = -3; wide = 4294967298; ratio = 2.5; constant = -42; next = 8
    return scaled(first, 3) + narrow + (wide >> 31) + ratio;
}

__attribute__((noipa)) int pieces(int base) {
    struct pair pair = {seed * 3, -base};
    struct span span;
    span.weight = half;
    int kept[2] = {base, base + 2}, *second = &kept[1];
    use((long)kept), use(pair.low), use(pair.high);
    stop(); // pair = {low = 21, high = -7}; span.weight = 3.5; *second = 9
    return pair.low + pair.high + span.weight + kept[0];
}

__attribute__((noipa)) int loop(int count) {
    int total = 100, is_first = 1;
    for (int index = 0; index < count; index++) {
        if (index == 5)
            stop(); // index = 5; total = 110; count = 7; is_first = 0
        total += index;
        use(is_first);
        is_first = 0;
    }
    return total;
}

__attribute__((noipa)) int crowd(void) {
#define FIVE(x) int x##0 = seed, x##1 = seed + 1, x##2 = seed * 2, x##3 = seed * 3, x##4 = seed ^ 1
#define USE(x) use(x##0), use(x##1), use(x##2), use(x##3), use(x##4)
    FIVE(a); FIVE(b); FIVE(c); FIVE(d); FIVE(e);
    short small = -seed;
    stop(); // a0 = 7; a4 = 6; b2 = 14; c3 = 21; d0 = 7; e2 = 14; e4 = 6; small = -7
    USE(a), USE(b), USE(c), USE(d), USE(e);
    return small;
}

__attribute__((noipa)) int varying(unsigned long length) {
    int row[length];
    row[seed - 7] = 4, row[seed - 6] = 5;
    use((long)row);
    stop(); // row = {4, 5}
    return row[length - 1] + length;
}

// Nothing reads the last two stores, so they are not made.
__attribute__((noipa)) int unstored(int at) {
    int list[4] = {seed, seed, seed, seed};
    int picked = list[at & 3];
    list[1] = picked + 1;
    list[2] = 40;
    stop(); // list = {7, 8, 40, 7}
    return picked;
}

// What these lines name is gone, and its register or its earlier value must not be shown for it.
__attribute__((noipa)) int gone(int given) {
    int chosen = 1, replaced = 5, passed = given * given, skipped = 1;
    if (given > 3)
        chosen = 2;
    replaced = seed * given;
    for (int turn = 0; turn < 3; turn++)
        skipped = 30 + turn;
    use(passed);
    stop(); // chosen ~ 2; replaced ~ 49; passed ~ 49; given ~ 7; skipped ~ 32
    return 0;
}

int main(void) {
    use(arguments(seed, 4 - seed, 0x100000002, 2.5, 11));
    use(pieces(seed));
    use(loop(seed));
    use(crowd());
    use(varying(seed - 5));
    use(unstored(seed));
    return gone(seed);
}
