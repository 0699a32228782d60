#include "check.h"

#define ORDER __ATOMIC_SEQ_CST

#define CHECK_OPERATIONS(type)                                                            \
    do {                                                                                  \
        type object = -2, expected = 5;                                                   \
        CHECK_EQ(__atomic_load_n(&object, ORDER), (type)-2);                              \
        CHECK_EQ(__atomic_add_fetch(&object, 14, ORDER), 12);                             \
        CHECK_EQ(__atomic_fetch_and(&object, 10, ORDER), 12);                             \
        CHECK_EQ(__atomic_or_fetch(&object, 3, ORDER), 11);                               \
        CHECK_EQ(__atomic_nand_fetch(&object, 6, ORDER), (type)~2);                       \
        CHECK(!__atomic_compare_exchange_n(&object, &expected, 7, 0, ORDER, ORDER));      \
        CHECK_EQ(expected, (type)~2);                                                     \
        CHECK(__atomic_compare_exchange_n(&object, &expected, 7, 0, ORDER, ORDER));       \
        CHECK_EQ(__atomic_exchange_n(&object, -1, ORDER), 7);                             \
        CHECK_EQ(__sync_val_compare_and_swap(&object, -1, 9), (type)-1);                  \
        CHECK(!__sync_bool_compare_and_swap(&object, -1, 1));                             \
        CHECK_EQ(__sync_xor_and_fetch(&object, 1), 8);                                    \
        __sync_lock_release(&object);                                                     \
        CHECK_EQ(object, 0);                                                              \
    } while (0)

int main(void)
{
    CHECK_OPERATIONS(signed char);
    CHECK_OPERATIONS(unsigned short);
    CHECK_OPERATIONS(int);
    CHECK_OPERATIONS(unsigned long);

    struct halves { short low, high; } first = {1, 2}, second = {3, 4};
    _Atomic struct halves shared = first;
    __atomic_exchange(&shared, &second, &second, ORDER);
    first = shared;
    CHECK(first.low == 3 && first.high == 4 && second.low == 1 && second.high == 2);

    _Atomic _Bool flag = 1;
    CHECK_EQ(flag += 1, 1);
    _Atomic short small = 32767;
    CHECK_EQ(small++, 32767);
    CHECK_EQ(small /= 2.5, -13107);
}
