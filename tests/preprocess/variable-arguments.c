// flags: -std=gnu23
#define list(...) [__VA_ARGS__] #__VA_ARGS__
#define named(first, rest...) first: rest
list() list(a) list(a, (b, c) , d) named(1, 2, 3) named(1)

#define gnu(format, ...) log(format, ## __VA_ARGS__)
#define gnu_only(...) log(0, ## __VA_ARGS__)
gnu(f) gnu(f,) gnu(f, a, b) gnu_only() gnu_only(a)

#define nothing
#define call(f, ...) f(0 __VA_OPT__(,) __VA_ARGS__)
call(g) call(g,) call(g, nothing) call(g, 1, 2)
#define glue(a, b, ...) a ## __VA_OPT__(b (mid) b) ## b
glue(x, y) glue(x, y, 1) glue(x, , 1)
#define quoted(a, ...) #__VA_OPT__(a ## a and __VA_ARGS__)
quoted(p) quoted(p, q)
