echo 'const char *text(void) { return "same"; }' >text.c
$CC -O1 -c text.c
shows 'rodata.str1.1' readelf -SW text.o
$CC -O1 -fno-merge-constants -c text.c
lacks 'rodata.str1.1' readelf -SW text.o

echo 'typedef int wide __attribute__((vector_size(32))); void twice(wide *it) { *it += *it; }' >wide.c
$CC -O1 -mavx2 -c wide.c
shows vzeroupper objdump -d wide.o
$CC -O1 -mavx2 -mno-vzeroupper -c wide.c
lacks vzeroupper objdump -d wide.o

cat >attributes.c <<'END'
extern int copied, shared __attribute__((nodirect_extern_access));
__attribute__((indirect_return)) int yield(void);
int sum(void) { return yield() + copied + shared; }
END
$CC -O1 -Werror -fcf-protection -c attributes.c
shows 'GOTPCREL.* shared' readelf -rW attributes.o
shows 'PC32.* copied' readelf -rW attributes.o
same "$(objdump -d attributes.o | grep -c endbr64)" 2

echo 'struct { volatile unsigned byte : 8, rest : 24; } device; void set(void) { device.byte = 1; }' >field.c
$CC -O1 -c field.c
shows movb objdump -d field.o
$CC -O1 -fstrict-volatile-bitfields -c field.c
lacks movb objdump -d field.o
