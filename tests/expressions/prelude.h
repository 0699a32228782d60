/* The start of each generated program. Every statement prints one line: a type and a value. */
int printf(const char *, ...);

#ifdef __SIZEOF_INT128__
typedef __int128 wide;
typedef unsigned __int128 unsigned_wide;
#else
typedef long long wide;
typedef unsigned long long unsigned_wide;
#endif

#define SINGLE(literal) literal##f

/* gcc folds no double-double arithmetic, so there a double stands in. */
#if __LDBL_MANT_DIG__ == 106
typedef double extended;
typedef _Complex double complex_extended;
#define EXTENDED(literal) literal
#else
typedef long double extended;
typedef _Complex long double complex_extended;
#define EXTENDED(literal) literal##L
#endif

enum colour { RED, GREEN = 200 };
enum level { LOW = -1, HIGH };

static void show_integer(int type, unsigned_wide x) {
    printf("%d %llx %llx\n", type, (unsigned long long)(x >> 32 >> 32), (unsigned long long)x);
}

/* The sign of a NaN is nobody's promise, and gcc folds 0.0 - i to -i, which changes a zero's. */
static void show_complex(int type, _Complex long double z) {
    long double x = __real__ z, y = __imag__ z;
    printf("%d %d %La %d %La\n", type, x != x, x == x ? x + 0 : 0, y != y, y == y ? y + 0 : 0);
}

#define TYPE_OF(x) ((int)sizeof((x) + 0) * 10 + _Generic((x) + 0, unsigned: 1, unsigned long: 1, default: 0))
#define SHOW_INTEGER(x) show_integer(TYPE_OF(x), x)
#define SHOW_FLOATING(x) show_complex(TYPE_OF(x), x)

/* A floating value as an integer, where that is defined. */
#define TRUNCATE(type, x) ((x) >= 0 && (x) < (double)(1ull << (sizeof(type) < 8 ? 8 * sizeof(type) - 1 : 63)) ? (type)(x) : (type)1)

