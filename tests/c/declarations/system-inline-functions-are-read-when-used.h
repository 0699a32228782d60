#pragma GCC system_header

static inline int leaf(int n) { static int total; return total += n; }
static inline int caller(int n, int unnamed[]) { return leaf(n) + (unnamed == 0); }
static inline int only_in_a_table(void) { return 4; }
static inline int only_in_an_alias(void) { return 6; }
extern inline __attribute__((gnu_inline, always_inline)) int forced(int n) { return caller(n, 0); }
inline int exported_later(void) { return leaf(0); }
