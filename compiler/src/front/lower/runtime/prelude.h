/* What all the run-time routines share. They are compiled into the user's object, so each of their
   functions has a name that starts with __rcc_. The linker keeps any one copy, perhaps an older
   object's, so a routine whose results change gets a new name. */

#define ROUTINE __attribute__((weak, visibility("hidden")))

typedef unsigned long word;
#ifdef __SIZEOF_INT128__
typedef unsigned __int128 wide;
typedef __int128 signed_wide;
#else
typedef unsigned long long wide;
typedef long long signed_wide;
#endif

enum { WORD_BITS = 8 * sizeof(word), WIDE_BITS = 8 * sizeof(wide) };

#define HIGH_WORD(x) ((word)((x) >> WORD_BITS))
#define MAGNITUDE(x) ((signed_wide)(x) < 0 ? -(wide)(x) : (wide)(x))

/* The bits up to the highest one that is set, in a value that is not zero. */
#define BIT_LENGTH(x) \
    (HIGH_WORD(x) ? WIDE_BITS - __builtin_clzl(HIGH_WORD(x)) : WORD_BITS - __builtin_clzl((word)(x)))

