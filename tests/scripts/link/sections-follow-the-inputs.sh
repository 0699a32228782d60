# targets: x86_64 aarch64
source "$TESTS/scripts/link/linkers.bash"
part() { source_file "$1" "__attribute__((section(\"$2\"), aligned($3))) char $1[$3] = {1};"; }
source_file main 'extern char one[], two[], three[], __data_start[];' \
    'int main(void) { char *volatile at[] = {__data_start, one, two, three};' \
    '    for (int i = 0; i < 3; i++) printf("%d", at[i] <= at[i + 1]); }'
build() { "$@" main.c one.c two.c three.c; prints 111 $RUN ./a.out; }

part one .data 1; part two .data 256; part three .data 16
build embedded
part one table 8; part two table 8; part three table 8
build embedded
part two table 64
build alone
echo 'extern char __stop_table[]; char *end_of_table = __stop_table;' >>main.c
build handed_over "section 'table' differ in their alignments"

source_file common1 'char pool[300], unused[5];'
source_file common2 '_Alignas(1024) char pool[2];' \
    'int main(void) { char *volatile at = pool; printf("%ld", (long)at % 1024); }'
embedded -fcommon common1.c common2.c
prints 0 $RUN ./a.out
shows '0*12c B pool' nm -S a.out

shows 'B unused' nm a.out

source_file huge '_Alignas(1 << 20) char page[1];' 'int main(void) { char *volatile at = page; return (long)at % (1 << 20); }'
handed_over 'aligned to more than 64 KiB' -no-pie huge.c
$RUN ./a.out

source_file once 'extern int once;' 'int main(void) { printf("%d", once); }'
for value in 5 6; do assemble once$value '.section .gnu.linkonce.d.once, "aw"' '.globl once' "once: .long $value"; done
handed_over 'must be merged' once.c once5.o once6.o
prints 5 $RUN ./a.out
