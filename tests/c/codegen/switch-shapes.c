// Tables, searches and ranges agree with plain comparisons, at the ends of each type too.
#include "check.h"
#include <limits.h>

#define SWITCH(name, type, CASES)                                                        \
    static int name(type x) { switch (x) { CASES(AS_CASE) } return 0; }                  \
    static void check_##name(void) {                                                     \
        static const type edges[] = {CASES(AS_EDGES)};                                   \
        for (unsigned i = 0; i < sizeof edges / sizeof *edges; i++)                      \
            for (int step = -2; step <= 2; step++) {                                     \
                volatile type x = (type)((unsigned long long)edges[i] + step);           \
                CHECK_EQ(name(x), CASES(AS_TEST) 0);                                     \
            }                                                                            \
    }
#define AS_CASE(low, high, result) case low ... high: return result;
#define AS_EDGES(low, high, result) low, high,
#define AS_TEST(low, high, result) x >= low && x <= high ? result :

#define DENSE(X) X(-2, -2, 1) X(-1, -1, 2) X(1, 3, 3) X(5, 5, 4) X(6, 6, 5) X(9, 9, 6)
#define CLUSTERS(X) DENSE(X) X(1000, 1000, 7) X(1001, 1001, 8) X(1003, 1003, 9) X(1004, 1004, 10) \
    X(1005, 1005, 11) X(50000, 90000, 12) X(INT_MAX, INT_MAX, 13) X(INT_MIN, INT_MIN, 14)
#define BOTTOM(X) X(INT_MIN, INT_MIN, 1) X(INT_MIN + 1, INT_MIN + 1, 2) X(INT_MIN + 2, INT_MIN + 2, 3) \
    X(INT_MIN + 4, INT_MIN + 4, 4) X(INT_MIN + 5, INT_MIN + 5, 5)
#define ACROSS_SIGN(X) X(0, 0, 1) X(0x7ffffff0u, 0x80000010u, 2) X(UINT_MAX, UINT_MAX, 3)
#define WIDE(X) X(1LL << 40, 1LL << 40, 1) X((1LL << 40) + 1, (1LL << 40) + 1, 2) \
    X((1LL << 40) + 2, (1LL << 40) + 3, 3) X((1LL << 40) + 5, (1LL << 40) + 5, 4) \
    X((1LL << 40) + 6, (1LL << 40) + 6, 5) X(LLONG_MIN, LLONG_MIN, 6) X(LLONG_MAX, LLONG_MAX, 7)

SWITCH(dense, int, DENSE)
SWITCH(dense_bytes, signed char, DENSE)
SWITCH(clusters, int, CLUSTERS)
SWITCH(bottom, int, BOTTOM)
SWITCH(across_sign, unsigned, ACROSS_SIGN)
SWITCH(wide, long long, WIDE)

int main(void) {
    check_dense();
    check_dense_bytes();
    check_clusters();
    check_bottom();
    check_across_sign();
    check_wide();
    return 0;
}
