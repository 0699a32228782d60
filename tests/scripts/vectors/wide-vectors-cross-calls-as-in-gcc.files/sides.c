/* One compiler builds the CALLER, and the other the rest. */
#include <stdarg.h>
#include <stdio.h>

typedef int vector __attribute__((vector_size(SIZE)));
typedef short pair __attribute__((vector_size(8)));
typedef struct { vector only; } wrapped;
typedef struct { vector first, second; } doubled;
enum { LAST = SIZE / sizeof(int) - 1 };

vector many(double, vector, pair, vector, wrapped, vector, vector, vector, int, vector, float, vector);
wrapped wrap(doubled);
doubled twice(wrapped);
vector sum(vector, ...);
int call_back(vector, vector (*)(void));

#ifdef CALLER
static vector make(int n) { vector v = { n }; v[LAST] = 100 * n; return v; }
static vector seven(void) { return make(7); }
static void show(vector v) { printf("%d,%d ", v[0], v[LAST]); }

int main(void)
{
    vector kept = make(9);
    show(many(1, make(1), (pair){ 0, 0, 0, 2 }, make(2), (wrapped){ make(3) }, make(4), make(5), make(6), 3,
              make(7), 4, make(8)));
    show(wrap((doubled){ make(5), make(2) }).only);
    show(twice((wrapped){ make(4) }).second);
    show(sum(make(1), 2, make(3), 4.0, (wrapped){ make(5) }));
    show(kept + call_back(kept, seven));
}
#else
vector many(double d, vector a, pair p, vector b, wrapped c, vector e, vector f, vector g, int n, vector h,
            float x, vector i)
{
    return a + b * 2 + c.only * 3 + e * 4 + f * 5 + g * 6 + h * 7 + i * 8 + (int)(d + p[3] + n + x);
}

wrapped wrap(doubled both) { return (wrapped){ both.first - both.second }; }
doubled twice(wrapped one) { return (doubled){ one.only, one.only * 2 }; }
int call_back(vector kept, vector (*get)(void)) { return (get() + kept)[LAST]; }

vector sum(vector total, ...)
{
    va_list list;
    va_start(list, total);
    total += va_arg(list, int);
    total += va_arg(list, vector);
    total += (int)va_arg(list, double);
    total += va_arg(list, wrapped).only;
    va_end(list);
    return total;
}
#endif
