# targets: x86_64
cat > dot.c <<'END'
#include <immintrin.h>
static inline __m256 load(const float *p) { return _mm256_loadu_ps(p); }
float dot(const float *a, const float *b, int n)
{
    __m256 sums[2] = { _mm256_setzero_ps(), _mm256_set1_ps(*a) };
    for (int i = 0; i < n; i += 16) {
        sums[0] = _mm256_fmadd_ps(load(a + i), load(b + i), sums[0]);
        sums[1] += load(a + i + 8) * load(b + i + 8);
    }
    __m256 sum = sums[0] + sums[1];
    sum[2] *= 3;
    return sum[0] + sum[2] + sum[7];
}
END
$CC -O1 -march=haswell -c dot.c
objdump -d --no-show-raw-insn dot.o | cut -s -f2 > dot.s
lacks '%[re][sb]p|call' cat dot.s
shows 'vfmadd231ps.*ymm' cat dot.s
# Neither this function nor its caller pays for mixing the encodings.
lacks '^[^v].*xmm' cat dot.s
shows vzeroupper cat dot.s
