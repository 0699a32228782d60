#include "check.h"

struct record { char tag; long long values[40]; char name[9]; void *next; };

int main(void)
{
    for (int round = 1; round <= 2; round++) {
        struct record record = {round, {[20] = round}, "ab"};
        short *pair = (short[3]){round};
        for (int i = 0; i < 40; i++) {
            CHECK_EQ(record.values[i], i == 20 ? round : 0);
            record.values[i] = -1;
        }
        CHECK_EQ(record.name[1], 'b');
        CHECK_EQ(record.name[8], 0);
        CHECK(record.next == 0);
        CHECK_EQ(pair[0] + pair[2], round);
        record.name[8] = pair[2] = 99;
        record.next = &record;
    }
}
