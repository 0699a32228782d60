#define GO __attribute__((go_abi0))

GO long kernel(long);
long kernel(long);  // error: conflicting types
GO int printer(const char *, ...);  // error: needs a prototype without '...'
GO int number;  // error: only for functions and pointers to them
GO void defined(void) {}  // error: must be defined in Go assembly

GO long other(long);
long (*plain)(long) = other;  // warning: incompatible
