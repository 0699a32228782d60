#include "check.h"

struct point { int x, y; };
struct shape { char name[4]; struct point corners[3]; union { int sides; char tag; }; double area; };

#define SHAPE {"tri", .corners[1].y = 4, 5, 6, 3, .corners[0] = {1}, .area = 2.5}
#define NUMBERS {[4] = 40, 50, [1] = 10, 20, [4] = 41}

static struct shape static_shape = SHAPE;
static int static_numbers[] = NUMBERS;

static void check_all(const struct shape *shape, const int *numbers)
{
    CHECK_STR(shape->name, "tri");
    static const struct point corners[] = {{1, 0}, {0, 4}, {5, 6}};
    for (int i = 0; i < 3; i++) {
        CHECK_EQ(shape->corners[i].x, corners[i].x);
        CHECK_EQ(shape->corners[i].y, corners[i].y);
    }
    CHECK_EQ(shape->sides, 3);
    CHECK_DOUBLE(shape->area, 2.5);
    static const int expected[] = {0, 10, 20, 0, 41, 50};
    for (int i = 0; i < 6; i++)
        CHECK_EQ(numbers[i], expected[i]);
}

int main(void)
{
    struct shape shape = SHAPE;
    int numbers[] = NUMBERS;
    CHECK_EQ(sizeof numbers, 6 * sizeof(int));
    check_all(&static_shape, static_numbers);
    check_all(&shape, numbers);
}
