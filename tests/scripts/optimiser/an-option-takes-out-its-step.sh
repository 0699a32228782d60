# Each option leaves in the code what its step would have taken out.
cat >steps.c <<'END'
void use(void *), note(int), fail(int);
void wipe(void) { char secret[32]; use(secret); __builtin_memset(secret, 0, sizeof secret); }
int sum(const int *p) { int s = 0; for (int i = 0; i < 4; i++) s += p[i]; return s; }
void scale(int *restrict p, const int *q, int n) { for (int i = 0; i < n; i++) p[i] = *q; }
int least(int a, int b, int c) { return a < b ? c : b; }
void twice(int a) { int is_set = 0; if (a) note(1), is_set = 1; if (is_set) note(2); note(3); }
__attribute__((noinline)) static int times(int a, int b) { return a * b; }
int unused(int a) { times(a, 5); return times(a, 5); }
static int middling(int *p) { return p[0] * p[1] + p[2] * p[3] + p[4] * p[5] + p[6] * p[7]; }
int often(int *p) { return middling(p) + middling(p + 1) + middling(p + 2); }
int early(int a, int *p) { if (a) return 1; note(a); note(*p); return *p; }
void ends(int a, int *p) { if (a) { note(1); *p = 5; note(7); } else { fail(2); *p = 5; note(7); } *p = 0; }
END
differs() {
    $CC "$1" -S steps.c -o with.s
    $CC "$1" "-fno-$2" -S steps.c -o without.s
    $CC "$1" "-fno-$2" "-f$2" -S steps.c -o again.s
    cmp with.s again.s
    if cmp -s with.s without.s; then echo "-fno-$2 changes nothing" && exit 1; fi
}
for step in inline-functions ipa-pure-const ipa-cp tree-dse dse unroll-loops move-loop-invariants tree-loop-im \
    thread-jumps if-conversion shrink-wrap align-loops; do
    differs -O2 $step
done
differs -Os crossjumping

$CC -O2 -S steps.c -o with.s
sed 's/(noinline)/(noinline, noclone)/' steps.c | $CC -O2 -S -xc - -o without.s
[[ $(grep -c imul without.s) == $(($(grep -c imul with.s) + 1)) ]]
