// Each pattern that has an instruction of its own, and near misses of those, against the lanes one by one.
#include "check.h"

#define VECTOR(name, lane, size) typedef lane name __attribute__((vector_size(size)));
VECTOR(bytes, unsigned char, 16) VECTOR(words, short, 16) VECTOR(dwords, int, 16) VECTOR(singles, float, 16)
VECTOR(qwords, long long, 16) VECTOR(doubles, double, 16)
VECTOR(wide_words, short, 32) VECTOR(wide_singles, float, 32) VECTOR(wide_qwords, long long, 32)

#define PICK(type, ...)                                                                            \
    {                                                                                              \
        static const int indices[] = {__VA_ARGS__};                                                \
        enum { COUNT = sizeof indices / sizeof *indices };                                         \
        type a = {0}, b = {0};                                                                     \
        for (int i = 0; i < COUNT; i++)                                                            \
            a[i] = first + i, b[i] = first + COUNT + i;                                            \
        type picked = __builtin_shufflevector(a, b, __VA_ARGS__);                                  \
        for (int i = 0; i < COUNT; i++)                                                            \
            if (picked[i] != first + indices[i])                                                   \
                CHECK_FAIL("%s: lane %d of %s", __func__, i, #type " " #__VA_ARGS__);              \
    }

#define ALL                                                                                        \
    PICK(dwords, 1, 3, 4, 6) PICK(singles, 7, 5, 0, 0) PICK(dwords, 4, 0, 5, 1) PICK(singles, 0, 1, 4, 5) \
    PICK(dwords, 1, 2, 3, 4) PICK(dwords, 7, 0, 1, 2) PICK(singles, 0, 5, 2, 7) PICK(dwords, 3, 4, 4, 1) \
    PICK(qwords, 1, 2) PICK(doubles, 3, 0) PICK(doubles, 0, 3) PICK(qwords, 1, 0) PICK(doubles, 3, 1) \
    PICK(words, 1, 0, 3, 2, 5, 4, 7, 6) PICK(words, 2, 3, 0, 1, 6, 7, 6, 7) PICK(words, 1, 2, 3, 4, 5, 6, 7, 0) \
    PICK(words, 3, 4, 5, 6, 7, 8, 9, 10) PICK(words, 4, 5, 12, 13, 6, 7, 14, 15) PICK(words, 8, 0, 9, 1, 10, 2, 11, 3) \
    PICK(bytes, 2, 3, 0, 1, 6, 7, 4, 5, 10, 11, 8, 9, 14, 15, 12, 13)                              \
    PICK(bytes, 1, 2, 3, 0, 5, 6, 7, 4, 9, 10, 11, 8, 13, 14, 15, 12)                              \
    PICK(bytes, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 0, 1, 2, 3, 4)                         \
    PICK(wide_singles, 1, 0, 3, 2, 5, 4, 7, 6) PICK(wide_singles, 1, 0, 3, 2, 5, 4, 6, 7)          \
    PICK(wide_singles, 4, 5, 6, 7, 0, 1, 2, 3) PICK(wide_singles, 0, 2, 9, 11, 4, 6, 13, 15)       \
    PICK(wide_singles, 0, 2, 9, 11, 0, 2, 9, 11) PICK(wide_singles, 1, 2, 3, 4, 5, 6, 7, 8)        \
    PICK(wide_singles, 1, 2, 3, 8, 5, 6, 7, 12) PICK(wide_singles, 4, 4, 4, 4, 8, 8, 8, 8)         \
    PICK(wide_qwords, 0, 4, 2, 6) PICK(wide_qwords, 5, 1, 7, 3) PICK(wide_qwords, 3, 2, 1, 0)      \
    PICK(wide_words, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)                         \
    PICK(wide_words, 1, 0, 2, 3, 4, 5, 7, 6, 9, 8, 10, 11, 12, 13, 15, 14)

static volatile int first = 10;

static void plain(void) { ALL }

#ifdef __x86_64__
__attribute__((target("sse4.1"))) static void with_sse4(void) { ALL }
__attribute__((target("avx"))) static void with_avx(void) { ALL }
__attribute__((target("avx2"))) static void with_avx2(void) { ALL }
__attribute__((target("avx512bw,avx512vl"))) static void with_avx512(void) { ALL }
#endif

int main(void)
{
    plain();
#ifdef __x86_64__
    if (CAN_RUN("avx2")) {
        with_sse4();
        with_avx();
        with_avx2();
    }
    if (CAN_RUN("avx512bw") && CAN_RUN("avx512vl"))
        with_avx512();
#endif
}
