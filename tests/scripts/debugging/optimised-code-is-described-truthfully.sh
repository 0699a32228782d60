# At -O1 a backtrace shows inlined calls, and a variable has its true value or is optimised out.
$CC -g -O1 main.c -o program
shows 'No errors' llvm-dwarfdump-19 --verify program
gdb -nx -batch program -ex 'break observe' -ex run -ex backtrace -ex 'frame 2' -ex 'info locals' \
    -ex 'frame 3' -ex 'info locals' -ex continue -ex up -ex 'info locals' >log 2>&1
shows '^#1 .*small \(.*\) at main.c:14' cat log
shows '^#2 .*forced \(.*\) at main.c:20' cat log
shows '^#3 .*main \(.*\) at main.c:25' cat log
shows '^in_memory = 11$' cat log
shows '^in_register = (10|<optimized out>)$' cat log
shows '^kept = \{10, 20\}$' cat log
