// targets: x86_64
__attribute__((target("avx3"))) void f(void) {}  // error: 'avx3' is not a processor feature
#pragma GCC target("arch=pentium9")  // error: unknown processor 'pentium9'

/* Without a header, an intrinsic's name means nothing. */
void *pause = _mm_pause;  // error: undeclared identifier '_mm_pause'

#include <immintrin.h>
__m128 f2(__m128 a) { return _mm_frobnicate_ps(a); }  // error: rcc has no intrinsic '_mm_frobnicate_ps'
