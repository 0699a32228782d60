# targets: aarch64
source "$TESTS/scripts/link/linkers.bash"
assemble load '.text' '.balign 4096' '.rept 1023' 'nop' '.endr' '.globl load' '.type load, %function' \
    'load: adrp x2, cell' 'ldr x3, [sp]' 'add x3, x3, 1' 'ldr x0, [x2, :lo12:cell]' 'ret' \
    '.data' '.balign 8' 'cell: .quad 77'
source_file main 'long load(void);' 'int main(void) { printf("%ld", load()); }'
for link in embedded "$CC -fuse-ld=bfd"; do
    $link main.c load.o
    prints 77 $RUN ./a.out
    $TRIPLE-objdump -d --disassemble=load a.out >listing
    shows 'ffc:.*adr' cat listing
    lacks 'adrp.*ldr.*add.*ldr' xargs <listing
done
