/* Aligned memory for vectors. Programs count on this header to bring <stdlib.h>. */

#ifndef _MM_MALLOC_H_INCLUDED
#define _MM_MALLOC_H_INCLUDED

#include <stdlib.h>

/* Strict dialects hide the function's own name. */
extern int __rcc_allocate_aligned(void **, size_t, size_t) __asm__("posix_memalign");

static __inline__ void *_mm_malloc(size_t __size, size_t __align)
{
    void *__block;
    if (__align == 1 || __align == 2 || __align == 4)
        __align = sizeof __block;
    return __rcc_allocate_aligned(&__block, __align, __size) ? NULL : __block;
}

static __inline__ void _mm_free(void *__block) { free(__block); }

#endif
