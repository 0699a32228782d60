#define HEADER <stddef.h>
#define has(name) __has_include(name)
#if __has_include(<stdarg.h>) && __has_include(HEADER) && has("feature-tests.c")
found
#endif
#if !__has_include(<no/such//header.h>) && !__has_builtin(__builtin_no_such) && !__has_attribute(no_such)
missing
#endif
#if defined __has_include && defined(__has_c_attribute) && !__has_c_attribute(vendor::packed)
defined
#endif
