# targets: x86_64 aarch64 powerpc
{
    echo 'int act(int); ATTRIBUTE int pick(int op) { switch (op) {'
    for n in {0..20}; do echo "case $n: return act($n) + $n;"; done
    echo '} return -1; }'
} >pick.c
indirect='jmp +\*|br\s+x|bctr$'
for level in -O0 -O1; do
    $CC $level -DATTRIBUTE= -c pick.c
    shows "$indirect" $TRIPLE-objdump -d pick.o
    $CC $level -DATTRIBUTE= -fno-jump-tables -c pick.c
    lacks "$indirect" $TRIPLE-objdump -d pick.o
    $CC $level '-DATTRIBUTE=__attribute__((optimize("no-jump-tables")))' -c pick.c
    lacks "$indirect" $TRIPLE-objdump -d pick.o
done
