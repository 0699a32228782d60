# rcc's own headers, and the macros that a strict program takes from them, are exempt from -pedantic.
for header in assert complex cpuid float immintrin iso646 limits math stdalign stdarg stdatomic stdbool stddef stdint \
    stdio stdlib stdnoreturn string tgmath unwind; do
    echo "#include <$header.h>"
done >strict.c
cat >>strict.c <<'END'
struct pair { int first, rest[2]; };
char room[offsetof(struct pair, rest[1])];
#ifdef LLONG_MAX
int is_wide = LLONG_MAX > INT_MAX;
#endif
int mix(int count, ...)
{
    va_list list;
    bool is_large = count > INT_MAX - 1 || (uint64_t)count > UINT64_MAX - 1;
    assert(count);
    va_start(list, count);
    count += va_arg(list, int);
    va_end(list);
    return is_large + _mm_cvtsi128_si32(_mm_shuffle_epi32(_mm_set1_epi32(count), _MM_SHUFFLE(0, 1, 2, 3)));
}
END
for edition in c89 c99 c11 c2x; do
    lacks . $CC -std=$edition -D_GNU_SOURCE -pedantic-errors -Wall -Wextra -fsyntax-only strict.c
done
