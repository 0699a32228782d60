# The caller's use of other addresses does not count as a use of its callee's.
cat >unit.c <<'END'
void note(const char *);
#define FOUR(x) x x x x
static void lengthy(void) { FOUR(FOUR(FOUR(note("inner");))) }
void caller(void) { note("outer"); lengthy(); }
END
$CC -O2 -c unit.c
lacks lengthy nm unit.o
