mkdir out inc
printf '#include <stdio.h>\n#include "a.h"\n#include "a.h"\nint x;\n' >main.c
echo '#include "inc/b.h"' >a.h
touch inc/b.h

prints 'main.o: main.c a.h inc/b.h' $CC -MM ./main.c
shows '/usr/include/stdio.h' $CC -M main.c
prints $'$(a) $$b: main.c a.h inc/b.h\na.h:\ninc/b.h:' $CC -MM -MP -MT '$(a)' -MQ '$b' main.c

$CC -MMD -c main.c -o out/x.o
prints 'out/x.o: main.c a.h inc/b.h' cat out/x.d
$CC -MMD -MF out/named -c main.c
prints 'main.o: main.c a.h inc/b.h' cat out/named
$CC -Wp,-MMD,out/kernel -c main.c
cmp out/named out/kernel

echo '#include "generated.h"' >early.c
prints 'early.o: early.c generated.h' $CC -MM -MG early.c
fails 'generated.h' $CC -MD -c early.c
fails '-MF, -MT, -MQ and -MP need' $CC -MP -c main.c
fails "cannot write 'absent/x.d'" $CC -MD -MF absent/x.d -c main.c -o out/y.o
files a.h early.c inc main.c main.o out
test ! -e out/y.o
