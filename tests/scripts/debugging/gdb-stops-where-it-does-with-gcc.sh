# At -O0, stepping through a program shows the same lines, arguments and variables as with gcc.
cat >commands <<'END'
tbreak main
run
set $steps = 0
while $steps++ < 29
    step
end
info locals
print outer
END
stops() {
    $1 -std=gnu17 -w -g main.c -o program
    gdb -nx -batch -ex 'set print address off' -x commands program | grep -v 'reakpoint [0-9] at' | sed 's/argv=[^)]*//'
}
stops gcc >expected
shows 'old \(count=3, ratio=2.5, plain=-5\)' cat expected
shows "^kept = 8" cat expected
stops "$CC" | diff expected -
