#include "tally.h"
#include "config.h"

#include <math.h>

#if !HAVE_STRNDUP || !HAVE_SYS_MMAN_H || HAVE_INVENTED_FUNCTION || HAVE_INVENTED_H
#error a probe gave the wrong answer
#endif

static _Thread_local double sum;

double *tally_private_sum(void) { return &sum; }
void tally_add(double value) { *tally_private_sum() += value; }
double tally_root(void) { return sqrt(sum); }
int tally_long_size(void) { return SIZEOF_LONG; }
