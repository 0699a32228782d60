//go:build ignore

#include <immintrin.h>
#include <stddef.h>
#include <stdint.h>

enum { LANES = 32 };

__attribute__((target("avx2,popcnt")))
static size_t count_in_blocks(const uint8_t *bytes, size_t blocks, uint8_t wanted)
{
    __m256i pattern = _mm256_set1_epi8((char)wanted);
    size_t total = 0;
    for (size_t block = 0; block < blocks; block++) {
        __m256i chunk = _mm256_loadu_si256((const __m256i *)bytes + block);
        total += _mm_popcnt_u32(_mm256_movemask_epi8(_mm256_cmpeq_epi8(chunk, pattern)));
    }
    return total;
}

/* How many of the bytes are `wanted`. */
size_t Count(const uint8_t *bytes, size_t length, uint8_t wanted)
{
    size_t done = 0, total = 0;
    if (length >= LANES && __builtin_cpu_supports("avx2")) {
        total = count_in_blocks(bytes, length / LANES, wanted);
        done = length / LANES * LANES;
    }
    for (; done < length; done++)
        total += bytes[done] == wanted;
    return total;
}
