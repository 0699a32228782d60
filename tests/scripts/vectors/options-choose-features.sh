# targets: x86_64
macros() { $CC "$@" -dM -E -xc /dev/null | grep -E -o '__(SS+E[0-9_]*|AVX[0-9A-Z]*|FMA|BMI2?|AES|SHA|POPCNT|CLWB|CLFLUSHOPT|PRFCHW)__' | sort; }
for options in '' -msse4.1 -msse4 '-mavx2 -mno-sse4.2' '-mno-avx -march=haswell' '-maes -msha' -mfma \
    -mavx512vl -march=x86-64-v2 -march=x86-64-v3 -march=x86-64-v4 -march=skylake-avx512 -march=znver3; do
    same "$(macros $options)" "$(CC=$GCC macros $options)"
done
same "$(macros -march=native | grep -v 'AVX.*\(BF16\|FP16\|ER\|PF\|INTERSECT\)')" \
    "$(CC=$GCC macros -march=native | grep -v 'AVX.*\(BF16\|FP16\|ER\|PF\|INTERSECT\)')"

write_hello
fails "unknown processor 'pentium9'" $CC -march=pentium9 -c hello.c
fails "unrecognized command-line option '-mavx3'" $CC -mavx3 -c hello.c
fails "cannot generate code without 'sse2'" $CC -mno-sse2 -c hello.c
fails "unrecognized command-line option '-mavx2'" $CC --target=aarch64-linux-gnu -mavx2 -c hello.c

# Preprocessed text keeps its pragmas, and needs no header.
cat > pragma.c <<'END'
#include <immintrin.h>
#pragma GCC target("avx2")
void twice(__m256i *p) { *p = _mm256_add_epi32(*p, _mm256_set1_epi32(__AVX2__)); }
END
$CC -E pragma.c -o pragma.i
$CC -c pragma.i
shows vpaddd objdump -d pragma.o
$CC -std=c89 -pedantic -Wall -Wextra -Werror -ffreestanding -c pragma.c
