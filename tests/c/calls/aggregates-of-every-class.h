/* Each shape is a name, its members, a value, and a test of a variable v that holds the value. */
#define SHAPES(X)                                                                                  \
    X(bytes, char a[3];, ({{1, 2, 3}}), v.a[0] == 1 && v.a[2] == 3)                                \
    X(eleven, char a[11];, ({"0123456789"}), v.a[0] == '0' && v.a[9] == '9')                       \
    X(longs, long long a; long long b;, ({-1, 1LL << 40}), v.a == -1 && v.b == 1LL << 40)          \
    X(single, float a;, ({1.5}), v.a == 1.5)                                                       \
    X(floats, float a[3];, ({{1, 2, 3}}), v.a[0] == 1 && v.a[1] == 2 && v.a[2] == 3)               \
    X(doubles, double a; double b;, ({1.5, 2.5}), v.a == 1.5 && v.b == 2.5)                        \
    X(blend, float a; int b;, ({1.5, 2}), v.a == 1.5 && v.b == 2)                                  \
    X(int_first, short a; double b;, ({-1, 2.5}), v.a == -1 && v.b == 2.5)                         \
    X(int_last, double a; char b;, ({1.5, 2}), v.a == 1.5 && v.b == 2)                             \
    X(overlay, union { double a; int b; };, ({{1.5}}), v.a == 1.5)                                 \
    X(bits, float a; float b; int c : 3;, ({1, 2, -3}), v.a == 1 && v.b == 2 && v.c == -3)         \
    X(unaligned, char a; int b __attribute__((packed));, ({1, 2}), v.a == 1 && v.b == 2)           \
    X(extended, long double a;, ({1.5}), v.a == 1.5)                                               \
    X(four, double a[4];, ({{1, 2, 3, 4}}), v.a[0] == 1 && v.a[3] == 4)                            \
    X(large, int a[25];, ({{1, [24] = 2}}), v.a[0] == 1 && v.a[24] == 2)

#define UNWRAP(...) __VA_ARGS__

/* A crowded function has one register of each class left for its aggregate on x86-64. */
#define DECLARE(name, members, value, test)                                                        \
    struct name { members };                                                                       \
    struct name echo_##name(struct name v);                                                        \
    void crowded_##name(int a, int b, int c, int d, int e, double f, double g, double h, double i, \
                        double j, double k, double l, struct name v, int m, double n);             \
    void variadic_##name(int count, ...);

SHAPES(DECLARE)
