#include "two-word-operations-match-gcc.h"

void by_peer(struct results *results, unsigned_wide a, unsigned_wide b) { compute(results, a, b); }
