// levels: -O1 -O2
#include <stdio.h>
#include "check.h"

#define INLINE static inline __attribute__((always_inline))

INLINE int is_constant(int x) { return __builtin_constant_p(x * 2 + 1); }
INLINE int through(int x) { return is_constant(x > 3 && x < 9 ? x : 0); }
INLINE int after_change(int x, int y) { x += y; return __builtin_constant_p(x); }
INLINE long room(void *p) { return __builtin_object_size(p, 0); }
INLINE int count(int first, ...) { return first + __builtin_va_arg_pack_len(); }
INLINE int format(char *out, const char *text, ...) { return sprintf(out, text, 1, __builtin_va_arg_pack()); }

int main(void)
{
    volatile int unknown = 5;
    CHECK_EQ(is_constant(5), 1);
    CHECK_EQ(is_constant(unknown), 0);
    CHECK_EQ(through(5), 1);
    CHECK_EQ(after_change(5, unknown), 0);

    struct { char head[4], middle[8], tail[20]; } parts;
    char *volatile lost = parts.head;
    CHECK_EQ(room(parts.middle + 1), 27);
    CHECK_EQ(room(lost), -1);
    CHECK_EQ(__builtin_object_size(parts.middle + 1, 1), 7);

    CHECK_EQ(count(10, 1.0, "two"), 12);
    format(parts.tail, "%d %.1f %s", 2.5, "three");
    CHECK_STR(parts.tail, "1 2.5 three");
}
