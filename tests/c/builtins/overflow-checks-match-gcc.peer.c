#include "overflow-checks-match-gcc.h"

unsigned long long by_peer(unsigned_wide a, unsigned_wide b) { return compute(a, b); }
