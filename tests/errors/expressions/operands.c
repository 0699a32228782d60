struct span { const char *start; unsigned long length; unsigned flag : 1; const int id; };
struct opaque;
int takes_two(int, int);

void operands(struct span *p, struct span s, struct opaque *o, double d, const int c, int a[2][2]) {
    p->lenght;            // error: no member named 'lenght' in 'struct span'; did you mean 'length'?
    p.length;             // error: 'struct span *' is a pointer; did you mean to use '->'?
    s->length;            // error: 'struct span' is not a pointer; did you mean to use '.'?
    o->anything;          // error: member access into the incomplete type 'struct opaque'
    o + 1;                // error: arithmetic on a pointer to the incomplete type 'struct opaque'
    d % 2;                // error: invalid operands to a binary operator ('double' and 'int')
    p * 2;                // error: invalid operands to a binary operator ('struct span *' and 'int')
    p - o;                // error: invalid operands
    ~d;                   // error: invalid operand of type 'double'
    *d;                   // error: indirection requires a pointer
    d[1];                 // error: is not an array or pointer
    a[d];                 // error: array subscript of type 'double' is not an integer
    &s.flag;              // error: cannot take the address of a bit-field
    &(c + 1);             // error: cannot take the address of a value
    c = 1;                // error: cannot assign to a read-only location of type 'const int'
    a[0] = 0;             // error: a value of type 'int[2]' is not assignable
    s = *p;               // error: which has a const member
    d + 1 = 2;            // error: expression is not assignable
    d = p;                // error: incompatible types when assigning to 'double' from 'struct span *'
    d += p;               // error: invalid operands
    (int)s;               // error: cannot cast 'struct span' to 'int'
    (double)p;            // error: cannot cast
    !s;                   // error: a condition must be a scalar
    d ? s : 1;            // error: the arms of '?:' have incompatible types
    takes_two(1);         // error: too few arguments in call: expected 2, have 1
    takes_two(1, 2, 3);   // error: too many arguments
    takes_two(s, 2);      // error: passing 'struct span' to a parameter of type 'int'
    d();                  // error: called object of type 'double' is not a function
    sizeof *o;            // error: 'sizeof' is applied to the incomplete type
    sizeof s.flag;        // error: 'sizeof' is applied to a bit-field
    _Generic(d, int: 1);  // error: no association of '_Generic' matches 'double'
}
