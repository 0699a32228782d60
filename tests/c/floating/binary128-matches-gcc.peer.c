#include "binary128-matches-gcc.h"

struct result by_peer(int operation, _Float128 a, _Float128 b, wide n) { return compute(operation, a, b, n); }
