// A macro is not expanded again inside its own expansion, and such a name stays inert for good.
#define self self + 1
#define ping(x) pong(x) ping
#define pong(x) ping(x) pong
#define same(x) x
self same(self) same(same(self))
ping(1)(2)

// The arguments may come from beyond the expansion that gave the name.
#define twice(x) x x
#define alias twice
#define open twice(
alias(a) alias (b) alias + open c)

// A deferred call waits for one more scan.
#define nothing
#define defer(f) f nothing
#define one() 1
defer(one)() same(defer(one)())

// A name that is collected while its macro is active stays inert after the macro ends.
#define loop same(loop
loop)
