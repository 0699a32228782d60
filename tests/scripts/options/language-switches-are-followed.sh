echo 'void f(void) { asm(""); typeof(1) x = 0; }' >keywords.c
$CC -std=c99 -fasm -c keywords.c
$CC -fasm -std=c99 -c keywords.c
fails error $CC -std=c99 -c keywords.c
echo 'int asm, typeof;' >names.c
$CC -fno-asm -c names.c

cat >vectors.c <<'END'
typedef int words __attribute__((vector_size(16)));
typedef TYPE other __attribute__((vector_size(16)));
other convert(words value) { return value; }
END
fails incompatible $CC -DTYPE=short -c vectors.c
$CC -DTYPE=short -flax-vector-conversions -c vectors.c
fails incompatible $CC -DTYPE=float -flax-vector-conversions -c vectors.c

shows "^# 1 \"$PWD//\"" $CC -E -fworking-directory names.c
lacks "$PWD" $CC -E -g -fno-working-directory names.c
