#define join(a, b) a ## b
#define join3(a, b, c) a ## b ## c
#define expand_and_join(a, b) join(a, b)
#define left L
#define leftright whole
join(left, right) expand_and_join(left, right)
join(, only) join(only, ) [join(, )] join3(, , last) join3(x, , z)
join(1, e) join(0x, 1p) join3(1e, +, 5) join(., 5)
join(<, <=) join(-, >) join(%:, %:) join(L, "wide") join(u, 'c')
join(a b, c d) join(in, t)
#define object pre ## fix
#define prefix expanded
object
#define doubled # ## #
[doubled]
