#include <string.h>
#include "check.h"

#define CHECK_EACH_PLACE(type)                                                              \
    for (unsigned at = 0; at < 8 / sizeof(type); at++) {                                    \
        _Alignas(8) type actual[8 / sizeof(type)], model[8 / sizeof(type)], guess = 5;      \
        memset(actual, 0xff, sizeof actual), memset(model, 0xff, sizeof model);             \
        CHECK_EQ(__atomic_fetch_add(&actual[at], 3, __ATOMIC_SEQ_CST), (type)-1);           \
        CHECK_EQ(__atomic_exchange_n(&actual[at], -7, __ATOMIC_SEQ_CST), 2);                \
        CHECK(!__atomic_compare_exchange_n(&actual[at], &guess, 9, 0, __ATOMIC_SEQ_CST, 0)); \
        CHECK_EQ(guess, (type)-7);                                                          \
        CHECK(__atomic_compare_exchange_n(&actual[at], &guess, 0, 0, __ATOMIC_SEQ_CST, 0)); \
        CHECK_EQ(__atomic_sub_fetch(&actual[at], 2, __ATOMIC_SEQ_CST), (type)-2);           \
        model[at] = -2;                                                                     \
        CHECK(memcmp(actual, model, sizeof model) == 0);                                    \
    }

int main(void)
{
    CHECK_EACH_PLACE(signed char)
    CHECK_EACH_PLACE(unsigned char)
    CHECK_EACH_PLACE(short)
    CHECK_EACH_PLACE(unsigned short)
    CHECK_EACH_PLACE(int)
    CHECK_EACH_PLACE(long long)
}
