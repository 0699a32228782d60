# targets: aarch64
cat >unit.c <<'END'
int other(void);
__attribute__((target("branch-protection=standard"))) int both(void) { return other() + 1; }
__attribute__((target("+crc", "arch=armv8.2-a,tune=cortex-a72"))) int plain(void) { return other() + 1; }
#pragma GCC target ("branch-protection=bti")
int marked(void) { return other() + 1; }
END
code() { $TRIPLE-objdump -d --disassemble="$1" unit.o; }
$CC -O1 -c unit.c
shows paciasp code both
lacks 'paciasp|bti' code plain
shows 'bti\s+c' code marked
lacks paciasp code marked
for word in avx2 general-regs-only +nofp branch-protection=much; do
    echo "__attribute__((target(\"$word\"))) void f(void) {}" >wrong.c
    fails 'wrong.c:1:.*is not supported for aarch64' $CC -c wrong.c
done
