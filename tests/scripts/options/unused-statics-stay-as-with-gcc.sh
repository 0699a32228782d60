cat >unit.c <<'END'
static volatile char watched[] = "v";
static char plain[] = "w";
static const char constant[] = "c";
static void idle(void) {}
__attribute__((externally_visible)) int visible(void) { static char inner[] = "i"; return 0; }
int exported;
END
symbols() { nm "$1" | awk '{ sub(/\.[0-9]+$/, "", $3); print $2 $3 }' | sort | xargs; }
for options in -O0 -O2 '-O2 -fno-toplevel-reorder' '-O0 -ftoplevel-reorder' '-O2 -fno-unit-at-a-time' \
    '-O2 -fwhole-program' '-O0 -fwhole-program'; do
    $CC $options -c unit.c -o ours.o
    $GCC $options -c unit.c -o theirs.o
    same "$(symbols ours.o)" "$(symbols theirs.o)"
done
$CC -O2 -flto -fwhole-program -c unit.c
shows ' B exported' nm unit.o
