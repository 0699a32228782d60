# targets: x86_64 aarch64 powerpc
# Each well-known name, with each kind of definition, gives a section of the type and flags that gcc gives.
names='own .text.a .init.a .rodata.a .rodata1 .data.a .data.rel.ro.a .preinit_array .init_array.00200 .ctors
    .note.a .persistent.a .sdata.a .ldata.a .gnu.warning.a'
zeros='.bss.a .sbss.a .noinit .noinit.a .lbss.a .persistent.bss .gnu.linkonce.b.a'
kinds() {
    readelf -SW "$1" | sed -n 's/^ *\[ *[0-9]*\] //p' |
        awk -v names=" $(echo $2) " 'index(names, " " $1 " ") { print $1, $2, $5, $6, $7, $NF }' | sort
}
# compare OPTION DEFINITION NAMES, where the definition has @ for its name and attribute.
compare() {
    local count=0
    for name in $3; do echo "${2/@/__attribute__((section(\"$name\"))) v$((count += 1))}"; done >unit.c
    $CC $1 -c unit.c -o ours.o
    $GCC $1 -w -c unit.c -o theirs.o
    same "$(kinds ours.o "$3" | wc -l)" $count
    same "$(kinds ours.o "$3")" "$(kinds theirs.o "$3")"
}
compare -fpie 'int @;' "$names $zeros"
compare -fpie 'const int @ = 0;' "$names $zeros"
compare -fpie 'extern int x; int *const @ = &x;' "$names"
compare -fno-pie 'extern int x; int *const @ = &x;' "$names"
compare -fpie '_Thread_local int @;' 'own .data.a .tdata.a .tbss.a .bss.a'

# A name may bring its own flags, and end in a comment.
comment='#'
[[ $TRIPLE != aarch64-* ]] || comment=//
cat >unit.c <<END
__attribute__((section("blank,\\"aw\\",%nobits $comment"))) int first;
__attribute__((section("remark\\n\\t$comment"))) const int second = 1;
END
$CC -c unit.c -o ours.o
$GCC -c unit.c -o theirs.o
shows '^blank NOBITS' kinds ours.o blank
same "$(kinds ours.o 'blank remark')" "$(kinds theirs.o 'blank remark')"
