cat >unit.c <<'END'
static int small(int x) { return x + 1; }
static inline int declared(int x) { return x * 3; }
int use(int x) { return small(x) + small(-x) + declared(x); }
END
$CC -O1 -c unit.c
lacks 'small|declared' nm unit.o
$CC -O1 -fno-inline-small-functions -c unit.c
shows small nm unit.o
lacks declared nm unit.o
