#include "check.h"

char exact[3] = "abc", padded[6] = {"ab"}, joined[] = "a" "\x62" "c\0d";
char rows[][3] = {"no", {'o', 'k'}, "yes"};

int main(void)
{
    CHECK_EQ(exact[2], 'c');
    CHECK_EQ(padded[5], 0);
    CHECK_EQ(sizeof joined, 6);
    CHECK_STR(joined, "abc");
    CHECK_STR(joined + 4, "d");
    CHECK_EQ(sizeof rows, 9);
    CHECK_STR(rows[1], "ok");

    struct { char tight[2]; char after; } local = {.after = '!', .tight = "hi"};
    CHECK_EQ(local.tight[1], 'i');
    CHECK_EQ(local.after, '!');
    CHECK_STR(__func__, "main");
    CHECK_EQ(L"a\u00e9"[1], 0xe9);
    CHECK_EQ(sizeof u"\U0001F600", 6);
    CHECK_EQ(sizeof u8"\u00e9", 3);
}
