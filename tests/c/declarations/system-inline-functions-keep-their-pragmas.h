#pragma GCC system_header

#define PAIR sizeof(struct { char first; int second; })

static inline int natural(void) { return PAIR; }
#pragma pack(push, 2)
static inline int under_a_pragma(void) { return PAIR; }
#pragma pack(pop)

static inline int with_pragmas_inside(void)
{
    int before = PAIR;
#pragma pack(push, 1)
    int between = PAIR;
#pragma pack(pop)
    return before * 100 + between * 10 + PAIR;
}
