holds() { $CC -fsyntax-only -xc - "${@:2}" <<<"_Static_assert($1, \"\");"; }
holds '(char)-1 == 255 && __CHAR_UNSIGNED__' -funsigned-char
holds '(char)-1 == -1' -funsigned-char -fsigned-char
holds 'sizeof(enum { A = 200 }) == 1' -fshort-enums
holds 'sizeof(struct { char a; int b; }) == 6' -fpack-struct=2
holds '__STDC_HOSTED__ == 0' -ffreestanding
holds '__STDC_VERSION__ == 199901' --std=c99
holds '_REENTRANT && __PIC__ == 2' -pthread -fPIC
files

echo 'int tentative; int data = 1; int code(void) { return data; }' >unit.c
$CC -c unit.c -fcommon -fvisibility=hidden -ffunction-sections -fdata-sections
shows 'HIDDEN +COM tentative' readelf -sW unit.o
shows '\.text\.code' readelf -SW unit.o
shows '\.data\.data' readelf -SW unit.o

cat >wraps.c <<'END'
int grows(int x) { return x + 1 > x; }
int main(void) { return grows(2147483647); }
END
$CC -O2 -fwrapv wraps.c
./a.out

for option in -m32 -ftrapv -fsanitize=address -fopenmp -fshort-wchar --coverage; do
    fails "rcc does not support '$option'" $CC -c unit.c $option
done
fails "unrecognized assembler option '--invented'" $CC -c unit.c -Wa,--noexecstack,--invented

echo '__thread int own MODEL; int get(void) { return own; }' >tls.c
$CC -c -fPIC tls.c -DMODEL=
shows TLSGD readelf -rW tls.o
$CC -c -fPIC tls.c '-DMODEL=__attribute__((tls_model("initial-exec")))'
shows GOTTPOFF readelf -rW tls.o
