/* All the x86 intrinsics. */

#ifndef _IMMINTRIN_H_INCLUDED
#define _IMMINTRIN_H_INCLUDED

#include <avx512fintrin.h>
#include <x86gprintrin.h>

#endif
