#include "check.h"
#include "random.h"

struct __attribute__((packed)) fields {
    unsigned char before : 3;
    long long nine_bytes : 63;
    unsigned three_bytes : 21;
    int five_bytes : 31;
    wide two_words : WIDE_BITS - 9;
    _Bool flag : 1;
    char after;
};

#define SIGNED(value, width) ((wide)((value) << (WIDE_BITS - (width))) >> (WIDE_BITS - (width)))

int main(void)
{
    for (int round = 0; round < 500; round++) {
        unsigned_wide a = random_wide(), b = random_wide(), c = random_wide(), d = random_wide();
        struct fields f = {.before = 5, .flag = round & 1, .after = 'x'};
        CHECK((f.nine_bytes = a) == SIGNED(a, 63));
        f.two_words = d;
        f.three_bytes = b;
        f.five_bytes = c;
        CHECK(f.nine_bytes == SIGNED(a, 63));
        CHECK(f.three_bytes == b % (1 << 21));
        CHECK(f.five_bytes == SIGNED(c, 31));
        CHECK(f.two_words == SIGNED(d, WIDE_BITS - 9));
        CHECK(f.before == 5 && f.flag == (round & 1) && f.after == 'x');
    }
}
