/* Common definitions (C23 7.21). glibc asks for single ones by defining __need_NAME. */

#if !defined __need_size_t && !defined __need_ptrdiff_t && !defined __need_wchar_t && \
    !defined __need_wint_t && !defined __need_NULL
#define __RCC_WHOLE_STDDEF
#endif

#if defined __need_size_t || defined __RCC_WHOLE_STDDEF
#ifndef _SIZE_T
#define _SIZE_T
typedef __SIZE_TYPE__ size_t;
#endif
#undef __need_size_t
#endif

#if defined __need_ptrdiff_t || defined __RCC_WHOLE_STDDEF
#ifndef _PTRDIFF_T
#define _PTRDIFF_T
typedef __PTRDIFF_TYPE__ ptrdiff_t;
#endif
#undef __need_ptrdiff_t
#endif

#if defined __need_wchar_t || defined __RCC_WHOLE_STDDEF
#ifndef _WCHAR_T
#define _WCHAR_T
typedef __WCHAR_TYPE__ wchar_t;
#endif
#undef __need_wchar_t
#endif

#ifdef __need_wint_t
#ifndef _WINT_T
#define _WINT_T
typedef __WINT_TYPE__ wint_t;
#endif
#undef __need_wint_t
#endif

#if defined __need_NULL || defined __RCC_WHOLE_STDDEF
#undef NULL
#define NULL ((void *)0)
#undef __need_NULL
#endif

#if defined __RCC_WHOLE_STDDEF && !defined _STDDEF_H
#define _STDDEF_H
#define offsetof(type, member) __builtin_offsetof(type, member)

#if __STDC_VERSION__ >= 201112L
typedef struct {
    long long __integer;
    long double __floating;
} max_align_t;
#endif

#if __STDC_VERSION__ > 201710L
#define __STDC_VERSION_STDDEF_H__ 202311L
#define unreachable() (__builtin_unreachable())
typedef typeof(nullptr) nullptr_t;
#endif
#endif

#undef __RCC_WHOLE_STDDEF
