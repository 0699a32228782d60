#include "check.h"

#define ALIGNED(bytes) __attribute__((aligned(bytes)))
#define PACKED __attribute__((packed))
/* Where a member that is declared as `member` lies after one byte. */
#define OFFSET(...) __builtin_offsetof(struct { char first; __VA_ARGS__; }, member)

typedef int last_counts ALIGNED(16) ALIGNED(2);
typedef ALIGNED(2) int specifiers_count ALIGNED(16);
typedef int loose_vector __attribute__((vector_size(16), aligned(4)));
typedef int plain_vector __attribute__((aligned(4), vector_size(16)));
typedef int repeated ALIGNED(16);
typedef int repeated ALIGNED(4);
typedef short raised;
typedef short raised ALIGNED(8);
typedef int loose ALIGNED(1);
enum ALIGNED(4) PACKED unpacked { ONE };

int main(void)
{
    CHECK_EQ(_Alignof(last_counts), 2);
    CHECK_EQ(_Alignof(specifiers_count), 2);
    CHECK_EQ(_Alignof(loose_vector), 4);
    CHECK_EQ(_Alignof(plain_vector), 16);
    CHECK_EQ(_Alignof(repeated), 16);
    CHECK_EQ(_Alignof(raised), 8);
    CHECK_EQ(_Alignof(struct ALIGNED(16) { char c; } ALIGNED(4)), 4);
    CHECK_EQ(sizeof(enum unpacked), 4);

    CHECK_EQ(OFFSET(int member ALIGNED(16) ALIGNED(2)), 16);
    CHECK_EQ(OFFSET(int member ALIGNED(2)), 4);
    CHECK_EQ(OFFSET(int (ALIGNED(2) member)), 2);
    CHECK_EQ(OFFSET(int [[gnu::aligned(2)]] member), 2);
    CHECK_EQ(OFFSET(int member[2] [[gnu::aligned(2)]]), 2);
    CHECK_EQ(OFFSET(int *member PACKED), 1);
    CHECK_EQ(OFFSET(int *PACKED member), sizeof(void *));

    CHECK_EQ(OFFSET(PACKED union { short member; }), 2);
    CHECK_EQ(OFFSET(ALIGNED(8) struct { short member; }), 2);
    CHECK_EQ(OFFSET(_Alignas(8) ALIGNED(16) struct { short member; }), 8);
    CHECK_EQ(OFFSET(union { short member; } PACKED), 1);

    CHECK_EQ(_Alignof(struct { loose whole : 32; }), 4);
    CHECK_EQ(_Alignof(struct { loose part : 31; }), 1);

#if defined __x86_64__ && !defined __AVX__
    typedef char wide __attribute__((vector_size(32)));
    CHECK_EQ(_Alignof(wide), 16);
    CHECK_EQ(__alignof__(wide), 32);
    CHECK_EQ(OFFSET(wide member), 32);
    CHECK_EQ(_Alignof(struct { wide member ALIGNED(32); }), 32);
#endif
}
