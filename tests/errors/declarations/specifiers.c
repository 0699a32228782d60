_Alignas(1) int weaker; // error: less strictly
_Alignas(8) void function(void); // error: '_Alignas' cannot apply
typedef _Alignas(8) int aligned_int; // error: '_Alignas' cannot apply
struct bits { _Alignas(8) int field : 3; }; // error: cannot apply to a bit-field
void aligned(_Alignas(8) int parameter); // error: cannot be given an alignment
void constant(const void); // error: cannot be qualified
int unnamed(...); // error: a named parameter must come before
_Thread_local typedef int local_int; // error: cannot be thread-local
struct member { inline int value; }; // error: or be 'inline'
void local(_Thread_local int parameter); // error: no storage class but 'register'
inline int variable; // warning: applies only to functions
_Atomic(const int) atomic; // error: the qualified type 'const int'
void (*restrict callback)(void); // error: 'restrict' cannot qualify
void takes(struct stranger *); // warning: not visible outside it
int untyped(mispelt); // warning: this names no type

struct lonely { int items[]; }; // error: must follow another member
struct list { int count; int items[]; };
struct list lists[2] = {{1, {2}}, {3}}; // error: has no room

int twice(a) int a; int a; { return a; } // error: redefinition of the parameter 'a'
int old(a) int a; { return a; }
int old(double); // error: its definition takes

int placed __attribute__((section("one")));
int placed __attribute__((section("two"))); // error: another section
int started __attribute__((constructor)); // error: apply only to functions
int kept __attribute__((retain)); // error: 'retain' is not supported

void block(int n, long wide)
{
    int automatic __attribute__((section("one"))); // error: only to functions and static objects
    for (static int i;;) {} // error: must be an automatic variable
    _Generic(n, void: 0, default: 1); // error: needs a complete type
    __atomic_load(&n, &wide, __ATOMIC_RELAXED); // error: an object of the size
}
