# With -g, a function that has no entry in .eh_frame gets one in .debug_frame.
cat >main.c <<'END'
__attribute__((noinline)) void inner(volatile char *room) { *room = 0; }
__attribute__((noinline)) int outer(void) { volatile char room[300]; inner(room); return room[0]; }
int main(void) { return outer() + outer(); }
END
options='-O1 -fno-asynchronous-unwind-tables -fno-unwind-tables'
$CC $options -c main.c
lacks _frame readelf -SW main.o
$CC $options -g -c main.c
lacks eh_frame readelf -SW main.o
shows 'DW_CFA_def_cfa_offset: 3[0-9][0-9]' readelf --debug-dump=frames main.o
$CC main.o -o program
shows '^#2 .* in main ' gdb -nx -batch program -ex 'break inner' -ex run -ex backtrace
