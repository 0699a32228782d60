/* For assembly that is built with -fcf-protection: _CET_ENDBR marks the target of an indirect branch,
   and the object gets the note which says that it is protected. */
#ifndef _CET_H
#define _CET_H

#ifdef __ASSEMBLER__

#if defined __CET__ && __CET__ & 1
#define _CET_ENDBR endbr64
#else
#define _CET_ENDBR
#endif

#ifdef __CET__
    .pushsection .note.gnu.property, "a", @note
    .balign 8
    .long 4, 16, 5 /* the sizes of the owner and the contents, and NT_GNU_PROPERTY_TYPE_0 */
    .asciz "GNU"
    .long 0xc0000002, 4, __CET__ & 3, 0 /* GNU_PROPERTY_X86_FEATURE_1_AND, its size and its value */
    .popsection
#endif

#endif
#endif
