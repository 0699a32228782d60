struct point { int x, y; };
int runtime(void), variable;
_Thread_local int per_thread;

int called = runtime();                       // error: initializer element is not a compile-time constant
int loaded = variable;                        // error: not a compile-time constant
int *of_thread = &per_thread;                 // error: not a compile-time constant
int without_braces[2] = 1;                    // error: an array is initialized with a list in braces
struct point from_number = 1;                 // error: incompatible types when initializing 'struct point'
struct point misspelt = {.z = 1, 2, 3};       // error: no member named 'z' in 'struct point'
struct point indexed = {[0] = 1};             // error: an index cannot designate a part of 'struct point'
int outside[2] = {[2] = 1};                   // error: the designated index is outside the array 'int[2]'
int too_many[2] = {1, 2, 3};                  // warning: excess elements in the initializer of 'int[2]'
char too_long[2] = "abc";                     // warning: the string is too long for 'char[2]'
char exact[3] = "abc";

void automatic(int n) {
    int sized[n] = {1};                       // error: can be initialized only with '{}'
    struct { int n, items[]; } list = {1, {2}};  // error: only a static object can initialize its flexible array member
    static int *escapes = &n;                 // error: not a compile-time constant
}
