// flags: -Wall
#define OLD_WAY banned
#define DROP(argument)
int banned;
#pragma GCC poison banned
int *p = &OLD_WAY;
#define NEW_WAY banned  // error: poisoned 'banned'
#ifdef banned  // error: poisoned 'banned'
#endif
#if defined(banned)  // error: poisoned 'banned'
#endif
DROP(banned)  // error: poisoned 'banned'
#pragma GCC poison 1  // error: expected an identifier

#define WHO "you"
#pragma message("hello, " WHO)  // note: hello, you
#pragma GCC warning WHO  // error: needs a string literal
#pragma push_macro(WHO)  // error: needs a string literal
#pragma GCC dependency "pragmas.c"
#pragma GCC dependency "grammar.y"  // error: grammar.y: No such file

#pragma STDC FP_CONTRACT OFF
#pragma STDC FENV_ACCESS ON  // warning: ignoring '#pragma STDC FENV_ACCESS'
#pragma STDC FLOAT_CONST_DECIMAL64 ON  // error: decimal floating constants
#pragma GCC novelty  // warning: ignoring '#pragma GCC novelty'
#pragma scalar_storage_order little-endian
#pragma scalar_storage_order big-endian  // error: is not supported
#pragma pack(3)  // warning: malformed
