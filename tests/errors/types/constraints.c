long char wrong;                              // error: these type specifiers cannot be combined
int negative[-1];                             // error: the size of an array is negative
int fractional[1.5];                          // error: has the non-integer type 'double'
int length;
int variable[length];                         // error: at file scope must be a constant
char enormous[1ULL << 63];                    // error: array is too large
int functions[2](void);                       // error: an array cannot hold functions
int returns_array(void)[2];                   // error: a function cannot return 'int[2]'
struct later elements[2];                     // error: incomplete element type 'struct later'
restrict int not_a_pointer;                   // error: 'restrict' applies to pointers
_Alignas(3) int odd;                          // error: must be a power of two
_Static_assert(sizeof(int) == 3, "how odd");  // error: static assertion failed: how odd

struct members {
    int twice;
    struct { int twice; };                    // error: duplicate member 'twice'
    struct members itself;                    // error: member has the incomplete type
    int wide : 33;                            // error: a width of 33 bits exceeds that of 'int'
    int none : 0;                             // error: a named bit-field cannot have zero width
    float real : 3;                           // error: a bit-field cannot have type 'float'
    int flexible[];                           // error: a flexible array member must come last
    int last;
};
struct members { int again; };                // error: redefinition of 'struct members'
union members *other_kind;                    // error: was declared as a different kind of tag
enum { RUNTIME = length };                    // error: is not an integer constant expression
enum tiny : char { TOO_LARGE = 300 };         // error: out of range for the enumeration
