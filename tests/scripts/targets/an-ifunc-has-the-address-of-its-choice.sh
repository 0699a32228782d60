# targets: x86_64 aarch64 powerpc
cat > choose.c <<'END'
static int chosen(void) { return 3; }
static void *resolver(void) { return chosen; }
static int late(void);
static int call(int (*volatile function)(void)) { return function(); }
static int before(void) { return call(late); }
static int late(void) __attribute__((ifunc("resolver")));
int early(void) __attribute__((ifunc("resolver")));
int main(void) { return before() + call(late) + call(early) != 9; }
END
for options in '' '-O1 -fPIC' '-fno-pie -no-pie'; do
    $CC $options choose.c -o choose
    $RUN ./choose
done
