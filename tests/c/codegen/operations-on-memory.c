// A load that is merged into a comparison, a test or an update keeps its width and sign.
#include "check.h"

#define OPAQUE __attribute__((noinline))

struct fields { signed char s8; unsigned char u8; short s16; unsigned short u16; int s32; long long s64; };

OPAQUE int outcomes(const struct fields *p) {
    int bits = 0;
#define RECORD(test) bits *= 2; if (test) bits++;
    RECORD(p->s8 < 0) RECORD(p->s8 == 0x80) RECORD(p->u8 > 127) RECORD(p->u8 < -1)
    RECORD((unsigned)p->s8 > 5) RECORD(p->s16 <= -300) RECORD(p->u16 >= 0x8000) RECORD(p->u16 == -1)
    RECORD(p->s8 & 0x100) RECORD(p->u8 & 0x100) RECORD(p->u16 & 0x8000) RECORD(p->s16 & -256)
    RECORD(p->s32 & 0x10000) RECORD(p->s32 & 0x180) RECORD(p->s64 & -2147483648LL) RECORD(p->s64 & 1LL << 40)
    return bits;
}

OPAQUE void update(struct fields *p, int amount) {
    p->s8 -= 1;
    p->u8 += 200;
    p->s16 ^= amount;
    p->u16 &= ~0x100;
    p->s32 |= amount;
    p->s64 += 1LL << 33;
}

int main(void) {
    struct fields high = {-128, 0x80, -300, 0xffff, 0x10080, 1LL << 40}, low = {1, 1, 1, 1, 1, 1};
    CHECK_EQ(outcomes(&high), 0xaebf);
    CHECK_EQ(outcomes(&low), 0);
    update(&high, 0x10001);
    CHECK_EQ(high.s8, 127);
    CHECK_EQ(high.u8, 72);
    CHECK_EQ(high.s16, -299);
    CHECK_EQ(high.u16, 0xfeff);
    CHECK_EQ(high.s32, 0x10081);
    CHECK_EQ(high.s64, (1LL << 40) + (1LL << 33));
    return 0;
}
