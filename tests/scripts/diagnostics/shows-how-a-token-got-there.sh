# A message names the includes and macros that led to it, and underlines its place.
printf '#define DIVIDE(a) a / 0\n#define CHECK DIVIDE(1)\n#if CHECK\n#endif\n' >inner.h
echo '#include "inner.h"' >outer.h
printf '\n#include "outer.h"\n' >main.c
$CC -E main.c 2>messages >/dev/null || true
diff - messages <<'END'
In file included from outer.h:1,
                 from main.c:2:
inner.h:3:5: error: division by zero in #if
   3 | #if CHECK
     |     ^^^^^
inner.h:2:15: note: expanded from macro 'CHECK'
   2 | #define CHECK DIVIDE(1)
     |               ^^^^^^
inner.h:1:21: note: expanded from macro 'DIVIDE'
   1 | #define DIVIDE(a) a / 0
     |                     ^
END
fails $'\e\\[91merror:' $CC -fdiagnostics-color=always -E main.c
