#include "check.h"

#define CHECK_COPY(size)                                                                           \
    do {                                                                                           \
        struct block { unsigned char bytes[size]; } source, target[3] = {0};                       \
        for (int i = 0; i < size; i++)                                                             \
            source.bytes[i] = i | 1;                                                               \
        target[1] = source;                                                                        \
        for (int i = 0; i < size; i++)                                                             \
            CHECK_EQ(target[1].bytes[i], (i | 1) & 255);                                           \
        CHECK_EQ(target[0].bytes[size - 1] | target[2].bytes[0], 0);                               \
    } while (0)

int main(void)
{
    CHECK_COPY(1);
    CHECK_COPY(3);
    CHECK_COPY(7);
    CHECK_COPY(13);
    CHECK_COPY(16);
    CHECK_COPY(33);
    CHECK_COPY(1000);
}
