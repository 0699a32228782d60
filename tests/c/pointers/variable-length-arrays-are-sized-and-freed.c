#include "check.h"

static int trace(int size, int matrix[size][size])
{
    int sum = 0;
    for (int i = 0; i < size; i++)
        sum += matrix[i][i];
    return sum;
}

int main(void)
{
    int size = 3;
    int matrix[size][size];
    size = 100;
    CHECK_EQ(sizeof matrix, 36);
    for (int i = 0; i < 9; i++)
        matrix[i / 3][i % 3] = i;
    CHECK_EQ(trace(3, matrix), 12);

    /* Together these would far exceed the stack. */
    for (int round = 0; round < 10000; round++) {
        volatile char buffer[size * 1000];
        buffer[0] = round;
        if (round % 2)
            continue;
        CHECK_EQ(buffer[0], (char)round);
    }
}
