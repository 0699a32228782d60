# targets: x86_64
source "$TESTS/scripts/link/linkers.bash"
source_file counters 'static _Thread_local int low = 1, high = 50;' 'int sum(void) { return ++low + ++high; }'
source_file main 'int sum(void);' 'int main(void) { printf("%d", sum()); }'
$GCC -O2 -fPIC -mtls-dialect=gnu2 -c counters.c
handed_over 'descriptor' main.c counters.o
prints 53 $RUN ./a.out

# Debugging information has the offsets that the symbol table has.
$GCC -g -c counters.c
embedded main.c counters.o
for name in low high; do
    offset=$((0x$(nm a.out | awk -v name=$name '$3 == name { print $1 }')))
    readelf --debug-dump=info a.out | grep -A6 "DW_AT_name.*: $name" >entry
    shows "DW_OP_const8u: $offset;" cat entry
done
