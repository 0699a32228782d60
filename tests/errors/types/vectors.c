typedef int ints __attribute__((vector_size(16)));
typedef short shorts __attribute__((vector_size(16)));
typedef float floats __attribute__((vector_size(16)));
typedef int odd __attribute__((vector_size(12))); // error: 12 bytes of 'int' make no vector

void mistakes(ints i, shorts s, floats f, int n)
{
    i + s; // error: invalid operands
    f % f; // error: invalid operands
    i = f; // error: incompatible types
    s = s + n; // error: cannot hold this 'int'
    s = s << n;
    s = s + 100000; // error: cannot hold this 'int'
    f = f * 0.1; // error: cannot hold this 'double'
    f = f * 0.5;
    (int)i; // error: cannot cast
    if (i) {} // error: a condition must be a scalar
    __builtin_shuffle(i, s); // error: the mask must have
    __builtin_shuffle(i, f, i); // error: only vectors of one type
    __builtin_shufflevector(i, i, 0, 8); // error: from -1 to 7
    __builtin_shufflevector(i, i, 0, 1, 2); // error: a power of two
    __builtin_convertvector(i, shorts); // error: equally many lanes
}
