write_hello
$CC -c hello.c -o /dev/null
$CC hello.c -o /dev/null
test -c /dev/null

echo before >log
$CC -E -P -xc - -o - <<<'after' >>log
prints $'before\nafter' cat log

{ $CC -E -P -xc - -o /dev/stdout <<<'through' && echo more >>/dev/stdout; } >log
prints $'through\nmore' cat log

ln -s real link
$CC hello.c -o link
prints hello ./real

# A reader that goes away ends the compiler quietly, by SIGPIPE.
seq 200000 >long.c
status=0
env --default-signal=PIPE $CC -E long.c 2>messages | head -1 >/dev/null || status=$?
same $status 141
test ! -s messages
