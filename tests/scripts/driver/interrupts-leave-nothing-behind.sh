# Each command is caught while it waits for a pipe, with its temporary files in place.
export TMPDIR=$PWD
write_hello
mkfifo slow.h slow.o
echo '#include "slow.h"' >waits.c

interrupt() {
    local status=0
    "$@" &
    until [[ $(ls -A) == *.rcc-* ]]; do sleep 0.02; done
    sleep 0.2
    kill -TERM $!
    wait $! || status=$?
    same $status 143
}
interrupt $CC -E waits.c -o waits.i
interrupt $CC -fuse-ld=bfd hello.c slow.o -o program
files hello.c slow.h slow.o waits.c
