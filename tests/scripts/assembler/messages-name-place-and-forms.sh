printf '\tnop\n\tbswap %%al\n' >bad.s
fails '^bad.s:2:2: error: the instruction has no form' $CC -c bad.s
fails 'bswap r32' $CC -c bad.s
fails 'bswap r64' $CC -c bad.s

printf '.include "bad.s"\n' >outer.s
fails '^In file included from outer.s:1' $CC -c outer.s
fails '^bad.s:2:2: error' $CC -c outer.s
printf '\n\n#include "bad.s"\n' >outer.S
fails '^bad.s:2:2: error' $CC -c outer.S

printf '.macro save what\npush \\what\n.endm\nsave %%al\n' >macro.s
fails '^macro.s:4:1: error' $CC -c macro.s
fails "in the statement 'push %al'" $CC -c macro.s

echo 'madd x0, x1' >arm.s
fails 'madd xN, xN, xN, xN' $CC --target=aarch64-linux-gnu -c arm.s
files arm.s bad.s macro.s outer.S outer.s
