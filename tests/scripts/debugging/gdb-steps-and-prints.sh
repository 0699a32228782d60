# gdb breaks, steps, walks the stack and prints variables of every kind of type.
line() { grep -n "/\* $1 \*/" main.c | cut -d: -f1; }
said() { grep -Fq -- "$1" log || fault "gdb did not say '$1': $(cat log)"; }

for version in -g -gdwarf-4; do
    $CC $version main.c -o program
    shows 'No errors' llvm-dwarfdump-19 --verify program
    gdb -nx -batch program >log 2>&1 \
        -ex "break $(line inner)" -ex "break $(line outer)" -ex 'break sum' -ex run \
        -ex backtrace -ex delete\ 3 -ex finish -ex continue \
        -ex 'print n' -ex continue -ex 'print n' -ex 'info locals' -ex 'print large' -ex 'print *rows' \
        -ex 'print colour' -ex up -ex 'print *head.next' -ex 'whatis callback' -ex 'whatis head' \
        -ex 'print per_thread' -ex 'print (int)ONLY_A_CONSTANT' -ex 'ptype struct only_in_a_cast'
    said '#0  sum (count=2) at main.c:22'
    said "in main () at main.c:$(line call)"
    said 'Value returned is $1 = 7'
    said '$2 = 40'
    said '$3 = 2'
    said 'calls = 43'
    said 'letters = "xx"'
    said 'z = 1 + 2i'
    said 'wide = 0.25'
    said 'flag = true'
    said '{a = 7, b = 8, c = 9}'
    said '= {1, 2}'
    said '= GREEN'
    said '"tail", next = 0x0, low = 5, high = -9, {half = 513, bytes = "\001\002"}, weights = {{1, 2}, {3, 4.5}}}'
    said 'type = int (*)(int, ...)'
    said 'type = node'
    said '= 13'
    said '= 77'
    said 'int first;'
done

# Stepping visits the lines in the order in which they run.
steps=$(gdb -nx -batch program -ex "tbreak $(line loop)" -ex run -ex next -ex next -ex next -ex next -ex next -ex next \
    -ex step 2>&1 | grep -Eo '^[0-9]+' | xargs)
same "$steps" '48 49 51 48 49 50 53 22'
