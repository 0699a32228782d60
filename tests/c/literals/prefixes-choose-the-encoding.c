#include <stddef.h>

#include "check.h"

int main(void) {
    CHECK_EQ(sizeof "é", 3);
    CHECK_STR("\u00e9" u8"\U0001F600", "\xc3\xa9\xf0\x9f\x98\x80");
    CHECK_EQ(sizeof u"\U0001F600", 6);
    CHECK(u"😀"[0] == 0xd83d && u"😀"[1] == 0xde00);
    CHECK(U"a😀"[1] == 0x1f600 && sizeof U"a😀" == 12);
    CHECK_EQ(("é" L"x")[0], 0xe9);
    CHECK_EQ(L"\x12345"[0], 0x12345);
    CHECK_STR("\1011\x41" "1\e", "A1A1\033");
    CHECK_EQ('\377', (char)255);
    CHECK_EQ(L'é', 0xe9);
    CHECK_EQ('\0', 0);
    CHECK_TYPE('a', int);
    CHECK_TYPE(L'a', wchar_t);
    CHECK_TYPE(u'a', unsigned short);
    CHECK_TYPE(U'a', unsigned);
    CHECK_STR(__func__, "main");
    return 0;
}
