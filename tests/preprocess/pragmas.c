#define value 1
#pragma push_macro("value")
#undef value
#define value 2
value
#pragma pop_macro("value")
value
#pragma tool keeps value
#define hint(text) _Pragma(#text)
#define twice(x) x x
before twice(hint(tool "a\tb")) after
