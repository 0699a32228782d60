// A variable that leaves memory still wraps, and still overlays the other members of its union.
#include "check.h"

#define OPAQUE __attribute__((noinline))
enum { LOW = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ };

OPAQUE unsigned long long patch(unsigned long long whole, int byte, short half) {
    union { unsigned long long whole; unsigned words[2]; short halves[4]; signed char bytes[8]; } u = {whole};
    u.bytes[LOW ? 6 : 1] = byte;
    u.halves[LOW ? 0 : 3] = half;
    u.words[LOW] += u.bytes[LOW ? 6 : 1];
    return u.whole;
}

OPAQUE unsigned float_bits(float value) {
    union { float value; unsigned bits; } u = {.bits = 0};
    u.value = value;
    return u.bits;
}

OPAQUE int wraps(int rounds) {
    unsigned char up = 250;
    signed char down = -126;
    while (rounds--) up += 3, down -= 3;
    return up * 1000 + down + *(unsigned char *)&down;
}

static void bump(int *counter, int by) { *counter += by; }

OPAQUE int through_inlined_pointer(int n) {
    struct { int total, untouched; double unused; } s = {0};
    for (int i = 0; i < n; i++) bump(&s.total, s.total + 1);
    return s.total + s.untouched;
}

int main(void) {
    CHECK_EQ(patch(0x1122334455667788, -2, -1), 0xffff33445566fe86);
    CHECK_EQ(float_bits(-2.0f), 0xc0000000);
    CHECK_EQ(wraps(3), 3000 + 121 + 121);
    CHECK_EQ(through_inlined_pointer(4), 15);
    return 0;
}
