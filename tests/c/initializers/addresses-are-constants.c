#include "check.h"

struct node { int value; struct node *next; };

static int seven(void) { return 7; }

int numbers[4] = {1, 2, 3, 4};
struct node ring[2] = {{1, &ring[1]}, {2, ring}};
int *third = &numbers[2], *last = numbers + 4 - 1, *member = &ring[1].value;
char *bytes = (char *)numbers + sizeof(int);
const char *const words[] = {"zero", "one" + 1, &"two"[2]};
int (*functions[])(void) = {seven, &seven};
int (*from_library)(const char *, const char *) = strcmp;
int *literal = (int[]){5, 6};
int offset = (int)(__SIZE_TYPE__)&((struct node *)0)->next;

int main(void)
{
    CHECK_EQ(ring[0].next->next->next->value, 2);
    CHECK_EQ(*third * 100 + *last * 10 + *member, 342);
    CHECK(bytes == (char *)&numbers[1]);
    CHECK_STR(words[1], "ne");
    CHECK_STR(words[2], "o");
    CHECK_EQ(functions[0]() + functions[1](), 14);
    CHECK(from_library == strcmp);
    CHECK_EQ(++literal[1], 7);
    CHECK_EQ(offset, sizeof(void *));
}
