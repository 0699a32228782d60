#include <errno.h>
#include <math.h>
#include <string.h>
#include "check.h"

int main(void)
{
    char text[40] = "abcdefghijklmnopqrstuvwxyz";
    CHECK(memcpy(text + 1, "0123456", 7) == text + 1);
    CHECK_STR(text, "a0123456ijklmnopqrstuvwxyz");
    memmove(text + 1, text, 4);
    CHECK_STR(text, "aa012456ijklmnopqrstuvwxyz");
    memmove(text + 2, text, 21);
    CHECK_STR(text, "aaaa012456ijklmnopqrstuxyz");
    memset(text + 3, 0, 19);
    CHECK(text[2] == 'a' && text[3] == 0 && text[21] == 0 && text[22] == 'u');

    volatile double positive = 6.25, negative = -1;
    errno = 0;
    CHECK_DOUBLE(sqrt(positive), 2.5);
    CHECK_EQ(errno, 0);
    CHECK(isnan(sqrt(negative)));
    CHECK_EQ(errno, EDOM);
}
