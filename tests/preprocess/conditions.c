// flags: -std=gnu23
#if -1 < 0 && !(-1 < 0u) && (0 ? 1u : -1) > 0 && -1 >> 63 == -1 && 0xffffffffffffffff > 0
signedness
#endif
#if 2 + 3 * 4 == 14 && 1 << 2 + 1 == 8 && (6 & 3 | 8 ^ 1) == 11 && -7 / 2 == -3 && -7 % 2 == -1
precedence
#endif
#if (1 || 1 / 0) && !(0 && 1 % 0) && (1 ? 2 : 1 / 0) == 2
unevaluated
#endif
#if 010 == 8 && 0b101 == 5 && 1'000ULL == 1000 && 'a' == 97 && '\n' == 10 && '\x41' == '\101' && U'é' == 233
constants
#endif
#define EMPTY
#define HAS_EMPTY defined(EMPTY)
#if defined EMPTY && HAS_EMPTY && !defined(unknown) && unknown == 0 && true && !false
names
#endif

#if 0
it's "not /* closed
#if 1 / 0
#nonsense
#else
#endif
/*
#endif
*/
"/*"
#elifndef EMPTY
wrong
  /* before */ # /* within */ elifdef EMPTY
chosen
#elif 1 / 0
wrong
#else
wrong
#endif
