#include "padding-alone-follows-gcc.h"

long after_blanks(long a, long b, long c, long d, long e, struct blank f, struct blank g, long last)
{
    g = f;
    return last;
}

float unwrap(union with_zero_width u) { return u.value; }

float imaginary(struct with_no_length s) { return __imag__ s.value; }
