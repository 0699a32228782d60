# targets: x86_64 aarch64 powerpc
cat >unit.c <<'END'
static int first = 1;
int zero;
__asm__(".pushsection .data\nmiddle: .long 2\n.popsection\n.section .bss\n.balign 16\nblank: .zero 20\n.text");
static int last = 3;
int other_zero;
static void one(void) {}
__asm__(".balign 32\nmark: .cfi_startproc\nnop");
__asm__("nop\n.cfi_endproc\n.pushsection table, \"aw\"\nhead: .long 7\n.popsection");
__attribute__((section("table"))) int entry = 8;
void two(void) { __asm__("nop"); }
__asm__(".section table\ntail: .long tail - head\n.text\nend:");
extern int middle, head[];
int main(void) { return middle != 2 || head[0] != 7 || head[1] != 8 || head[2] != 8; }
END
order() { $TRIPLE-nm -n unit.o | awk -v kinds="$1" 'index(kinds, $2) && $3 ~ /^[a-z_]+$/ { print $3 }' | xargs; }
for level in -O0 '-O1 -g'; do
    $CC $level -fno-toplevel-reorder -c unit.c
    prints 'one mark two end main' order tT
    prints 'zero blank other_zero' order bB
    shows 'first.* middle.* last' order dD
    $CC unit.o -o program
    $RUN ./program
done
