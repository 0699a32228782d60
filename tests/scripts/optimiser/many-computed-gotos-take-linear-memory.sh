count=3000
{
    echo 'int run(const int *next) { static void *const labels[] = {'
    seq -f '&&l%g,' 0 $count
    echo '}; int sum = 0, turns = 0; goto *labels[*next++]; l0: return sum * 10 + turns;'
    seq $count | sed 's/.*/l&: sum += &; turns++; goto *labels[*next++];/'
    echo '} int main(void) { return run((int[]){2999, 5, 2999, 1, 0}) != 60044; }'
} >interpreter.c
# An edge from each jump to each label would take over 200 MB.
/usr/bin/time -f %M -o kilobytes $CC -O1 -c interpreter.c
test "$(cat kilobytes)" -lt 100000
$CC interpreter.o
./a.out
