# targets: aarch64
# The C library's start files claim no protection, so this program does without them.
cat >main.c <<'END'
static void leave(long status) {
    register long x0 __asm__("x0") = status, x8 __asm__("x8") = 93;
    __asm__ volatile("svc 0" : : "r"(x0), "r"(x8));
}

__attribute__((noinline)) static int dispatch(int n) {
    void *volatile next = &&done;
    switch (n) {
    case 1: goto *next;
    case 2: return 7; case 3: return 4; case 4: return 9; case 5: return 2; case 6: return 8;
    }
done:
    return 1;
}

__attribute__((noinline)) static char *caller(void) { return __builtin_return_address(0); }

static int (*volatile pointer)(int) = dispatch;

void _start(void) {
    pointer = (int (*)(int))((char *)pointer + SKIPPED);
    unsigned long distance = caller() - (char *)_start;
    leave(pointer(1) + pointer(4) != 10 || distance > 1000 || !__ARM_FEATURE_BTI_DEFAULT || !__ARM_FEATURE_PAC_DEFAULT);
}
END
for level in -O0 -O1; do
    $CC $level -mbranch-protection=standard -DSKIPPED=0 -nostdlib -static main.c -o marked
    shows 'AArch64 feature: BTI, PAC' readelf -n marked
    shows 'paciasp' "$TRIPLE-objdump" -d marked
    $RUN ./marked
done

# The emulator does check: a call that lands past `bti` and `paciasp` is an illegal instruction.
if [[ $RUN ]]; then
    $CC -mbranch-protection=standard -DSKIPPED=8 -nostdlib -static main.c -o astray
    ulimit -c 0
    status=0
    $RUN ./astray 2>/dev/null || status=$?
    same $status 132
fi

fails "'-fcf-protection' is not supported for $TRIPLE" $CC -fcf-protection -c main.c
