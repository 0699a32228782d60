#define 1 one // error: macro names must be identifiers
#define defined // error: 'defined' cannot be used as a macro name
#define twice(a, a) a // error: duplicate macro parameter 'a'
#define open(a, // error: expected a parameter name, found end of line
#define late(..., a) // error: expected ')', found ','
#define quote(a) #b // error: '#' is not followed by a macro parameter
#define first ## a // error: '##' cannot appear at either end of a macro expansion
#define last(a) a ## // error: '##' cannot appear at either end of a macro expansion
#define optional(...) __VA_OPT__ a // error: __VA_OPT__ must be followed by tokens in parentheses
#define SIZE (1 + 2)
#define SIZE   (1   /* the same */ + 2)
#define SIZE (1+2) // warning: 'SIZE' redefined
#undef SIZE again // warning: extra tokens at end of #undef directive
#pragma GCC poison forbidden
#define forbidden // error: attempt to use poisoned 'forbidden'
int declared;
