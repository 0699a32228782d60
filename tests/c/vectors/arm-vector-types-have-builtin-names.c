// Newer versions of glibc's <math.h> declare functions with these types.
// targets: aarch64
#include "arm-vector-types-have-builtin-names.h"
#include "check.h"

static __Float64x2_t widen_ends(__Float32x4_t four) { return (__Float64x2_t){four[0], four[3]}; }

int main(void)
{
    __Float64x2_t ends = widen_ends((__Float32x4_t){1, 2, 3, 4});
    CHECK_EQ(sizeof ends, 16);
    CHECK_DOUBLE(ends[0] + ends[1], 5);
}
