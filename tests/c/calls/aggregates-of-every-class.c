#include "aggregates-of-every-class.h"
#include "check.h"

#define CALL(name, members, value, test)                                                           \
    {                                                                                              \
        struct name v = echo_##name((struct name)UNWRAP value);                                    \
        CHECK(test);                                                                               \
        crowded_##name(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, v, 13, 14);                          \
        variadic_##name(9, v, v, v, v, v, v, v, v, v, 77);                                         \
    }

int main(void)
{
    SHAPES(CALL)
}
