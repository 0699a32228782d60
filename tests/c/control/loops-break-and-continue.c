#include "check.h"

int main(void)
{
    int total = 0;
    for (int i = 0; i < 10; i++) {
        if (i % 2)
            continue;
        for (int j = 0;; j++) {
            if (j == i)
                break;
            total += j;
        }
    }
    CHECK_EQ(total, 50);

    int rounds = 0;
    do {
        if (++rounds < 100)
            continue;
    } while (rounds < 3);
    CHECK_EQ(rounds, 3);

    while (rounds--)
        switch (rounds) {
        case 1:
            continue;
        default:
            total++;
            break;
        }
    CHECK_EQ(total, 52);
    CHECK_EQ(rounds, -1);
}
