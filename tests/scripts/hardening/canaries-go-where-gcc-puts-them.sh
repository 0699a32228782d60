# targets: x86_64 aarch64 powerpc
cat >unit.c <<'END'
void use(void *);
struct wide { long words[8]; } make(void);
static inline __attribute__((always_inline)) void parse(void) { char line[32]; use(line); }
static inline __attribute__((always_inline)) void deeper(void) { parse(); }
void plain(void) { use(0); }
void buffer(void) { char text[8]; use(text); }
void small(void) { char text[4]; use(text); }
void words(void) { int words[8]; use(words); }
void addressed(void) { long word; use(&word); }
void nested(void) { struct { int tag; char text[20]; } record; use(&record); }
struct name { char text[16]; } name(void);
void temporary(void) { use(name().text); }
void flexible(void) { struct { int size; char text[]; } record; use(&record); }
void inlined(void) { deeper(); }
void dynamic(int size) { char text[size]; use(text); }
long returned(void) { return make().words[0]; }
__attribute__((stack_protect)) void asked(void) { int words[8]; use(words); }
__attribute__((no_stack_protector)) void declined(void) { char text[64]; use(text); }
__attribute__((optimize("no-stack-protector"))) void optimized(void) { char text[64]; use(text); }
END
guarded() {
    $TRIPLE-objdump -dr "$1" | awk '/^[0-9a-f]+ <.*>:$/ { name = $2 } /__stack_chk_fail/ { print name }' | sort -u | xargs
}
for level in -O0 -O1; do
    for options in -fstack-protector{,-strong,-all,-explicit} '-fstack-protector --param ssp-buffer-size=4' \
        '-fstack-protector --param=ssp-buffer-size=16'; do
        $CC $level $options -c unit.c -o ours.o
        $GCC $level $options -c unit.c -o theirs.o
        same "$options: $(guarded ours.o)" "$options: $(guarded theirs.o)"
    done
done
