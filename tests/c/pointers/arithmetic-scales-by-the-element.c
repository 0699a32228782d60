#include "check.h"

struct odd { char bytes[12]; };

int main(void)
{
    struct odd items[10], *middle = items + 5;
    int back = -3;
    unsigned char forward = 4;
    CHECK(middle + back == &items[2]);
    CHECK(middle - back == &items[8]);
    CHECK(forward + middle == &items[9]);
    CHECK_EQ(items - middle, -5);
    CHECK_EQ((char *)middle++ - (char *)items, 60);
    CHECK_EQ((middle -= 2) - items, 4);
    CHECK(middle > items && !(middle <= items));

    int grid[3][4] = {{0}, {10, 11, 12, 13}, {20}}, (*row)[4] = grid;
    CHECK_EQ((*++row)[2], 12);
    CHECK_EQ(3[*row], 13);
    CHECK_EQ(row[1][0], 20);
    CHECK_EQ(sizeof *row, 16);
    CHECK_EQ((char *)(&grid + 1) - (char *)grid, 48);
}
