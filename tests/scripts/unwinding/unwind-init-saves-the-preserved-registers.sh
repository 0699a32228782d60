# targets: x86_64 aarch64 powerpc
declare -A saved=([x86_64]='push.*r15' [aarch64]='stp.*x27, x28' [powerpc]='stw.*r14,')
echo 'void scan(void); void collect(void) { __builtin_unwind_init(); scan(); }' > collect.c
shows "${saved[${TRIPLE%%-*}]}" $CC -O1 -S collect.c -o -
