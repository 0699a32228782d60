#include <string.h>
#include "check.h"

struct middle { char first; long long second; };
struct tail { double first; short second; };
struct both { char first; struct { int second; char third; } inner; };

#define TEST(type)                                                                           \
    static __attribute__((noinline)) void direct_##type(struct type *to, struct type *from)  \
    {                                                                                        \
        *to = *from;                                                                         \
    }                                                                                        \
    static void test_##type(void)                                                            \
    {                                                                                        \
        struct type from, to, local;                                                         \
        memset(&from, 0x11, sizeof from), memset(&to, 0x22, sizeof to);                      \
        direct_##type(&to, &from);                                                           \
        CHECK_EQ(memcmp(&to, &from, sizeof to), 0);                                          \
        memset(&local, 0x33, sizeof local);                                                  \
        local = from;                                                                        \
        CHECK_EQ(memcmp(&local, &from, sizeof to), 0);                                       \
    }

TEST(middle)
TEST(tail)
TEST(both)

int main(void)
{
    test_middle();
    test_tail();
    test_both();
}
