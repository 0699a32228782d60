#include <stddef.h>

#include "check.h"

struct __attribute__((packed)) packed { char c; int i; };
struct member_packed { char c; int i __attribute__((packed)); short s; };
struct packed_and_aligned { char c; int i __attribute__((aligned(2))); } __attribute__((packed));
struct over { char c; _Alignas(32) char d; };
typedef int loose __attribute__((aligned(1)));
struct with_loose { char c; loose i; };
#pragma pack(push, 2)
struct limited { char c; long long l __attribute__((aligned(8))); int bits : 20, more : 20; };
#pragma pack(pop)
struct after_pop { char c; int i; };
enum __attribute__((packed)) small { SMALL = 200 };
enum __attribute__((packed)) negative { NEGATIVE = -129 };
typedef unsigned byte __attribute__((mode(QI)));
typedef int wide __attribute__((__mode__(__DI__)));
struct large_bits { unsigned long long value : 40; };

int main(void) {
    CHECK(sizeof(struct packed) == 5 && _Alignof(struct packed) == 1);
    CHECK(offsetof(struct member_packed, s) == 6 && sizeof(struct member_packed) == 8);
    CHECK(offsetof(struct packed_and_aligned, i) == 2 && sizeof(struct packed_and_aligned) == 6);
    CHECK(offsetof(struct over, d) == 32 && sizeof(struct over) == 64);
    CHECK_EQ(sizeof(struct with_loose), 5);
    CHECK(offsetof(struct limited, l) == 2 && sizeof(struct limited) == 16);
    CHECK_EQ(sizeof(struct after_pop), 8);
    CHECK(sizeof(enum small) == 1 && sizeof(enum negative) == 2);
    CHECK(sizeof(byte) == 1 && (byte)-1 == 255 && sizeof(wide) == 8);

    /* gcc computes in the width of a field that is wider than int. */
    struct large_bits large = {1ULL << 39};
    CHECK_EQ(large.value << 1, 0);
    CHECK_EQ(large.value + 0ULL + large.value, 1ULL << 40);
    return 0;
}
