#include <stdint.h>

#define SCALE (sizeof(struct point) / 8)
enum { ORIGIN = -3 };

struct point {
    char tag;
    union { int64_t x; double unused; };
    int64_t y;
};
