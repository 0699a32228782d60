# Headers are found in gcc's order, and #include_next goes on from where the last one was found.
mkdir source quote user system after
for directory in source quote user system; do
    printf '%s\n#include_next <where.h>\n' $directory >$directory/where.h
done
echo after >after/where.h
echo '#include "where.h"' >source/quoted.c
echo '#include <where.h>' >source/angled.c
order() { $CC -E -P -idirafter after -isystem system -Iuser -iquote quote "$@" | xargs; }
prints 'source quote user system after' order source/quoted.c
prints 'user system after' order source/angled.c
# A system directory keeps its place when -I names it too, and is searched once.
prints 'user system after' order -Isystem -Iuser/ source/angled.c
