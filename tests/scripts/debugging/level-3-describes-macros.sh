# Each macro has the definition that holds where the program stands.
echo '#define SCALE(x) ((x) * FACTOR)' >inner.h
printf '#include "inner.h"\n#define FACTOR 3\n' >outer.h
cat >main.c <<'END'
#include "outer.h"
int before(void) { return 1; }
#undef FACTOR
#define FACTOR 10
int after(void) { return 2; }
int main(void) { return before() + after(); }
END
ask() { gdb -nx -batch program -ex "break $1" -ex run -ex "$2" 2>&1 || true; }
for options in -g3 '-g3 -gdwarf-4' '-g3 -gsplit-dwarf'; do
    $CC $options -DEXTRA=4 main.c -o program
    shows '= 17$' ask before 'print SCALE(4) + EXTRA + __STDC__'
    shows '= 40$' ask after 'print SCALE(4)'
done
shows 'included at .*outer.h:1$' ask main 'info macro SCALE'
$CC -g3 -g2 main.c -o program
shows 'No symbol "FACTOR"' ask main 'print FACTOR'
