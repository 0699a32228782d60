#include "check.h"

typedef char name;
struct tag { char one; };
enum { CONSTANT = 1 };
int value = 10;

static int next_serial(void)
{
    static int value = 100;
    return value++;
}

int main(void)
{
    CHECK_EQ(sizeof(name), 1);
    {
        int name = 5, value = name * 2 + 1;
        struct tag { char many[7]; };
        enum { CONSTANT = CONSTANT + 1 };
        CHECK_EQ(sizeof(name), sizeof(int));
        CHECK_EQ(sizeof(struct tag), 7);
        CHECK_EQ(CONSTANT, 2);
        CHECK_EQ(value, 11);
        {
            extern int value;
            CHECK_EQ(value, 10);
        }
    }
    for (int value = 0; value < 1; value++)
        CHECK_EQ(next_serial(), 100);
    goto name;
name:
    CHECK_EQ(next_serial(), 101);
    CHECK_EQ(sizeof(name) + sizeof(struct tag) + CONSTANT + value, 13);
}
