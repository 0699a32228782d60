# Input past a limit gets an error with its place, not a crash or an endless run.
echo '#include "endless.c"' >endless.c
fails '^endless.c:1:10: error: #include is nested more than 200 deep' $CC -E endless.c -o /dev/null

repeat() { printf "%$2s" '' | sed "s/ /$1/g"; }
{ echo '#define f(x) x'; repeat 'f(' 2100; repeat ')' 2100; } >nested.c
fails '^nested.c:2:.*nested more than 2048 deep' $CC -E nested.c -o /dev/null

{ printf '#if '; repeat '(' 5000; printf '\n#endif\n'; } >parentheses.c
fails '^parentheses.c:1:.*nested more than 1024 deep' $CC -E parentheses.c -o /dev/null

{ printf '#define join(x) x ## x\n#define twice(x) join(x)\n'; repeat 'twice(' 40; printf 1; repeat ')' 40; } >doubling.c
fails '^doubling.c:3:.*macro expansion is too large' $CC -E doubling.c -o /dev/null
