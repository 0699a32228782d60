#include <stdarg.h>

enum colour { RED, GREEN = 5, BLUE = -1 };
enum { ONLY_A_CONSTANT = 77 };
typedef struct node {
    const char *name;
    struct node *next;
    unsigned low : 3;
    int high : 7;
    union { short half; unsigned char bytes[2]; };
    double weights[2][2];
} node;
struct large { long a, b, c; };
struct only_in_a_cast { int first; };

static node tail = {"tail", 0, 5, -9, {.bytes = {1, 2}}, {{1, 2}, {3, 4.5}}};
static _Thread_local int per_thread = 12;
int (*callback)(int, ...);

static int sum(int count, ...) {
    va_list list;
    va_start(list, count);
    int total = 0;
    while (count--)
        total += va_arg(list, int);
    va_end(list);
    return total;
}

static long inspect(struct large large, int n, int rows[n][n], enum colour colour) {
    static int calls = 3;
    char letters[n];
    _Alignas(64) _Complex double z = 1 + 2i;
    long double wide = 0.25L;
    _Bool flag = 1;
    letters[0] = letters[1] = 'x';
    {
        int n = 40;
        calls += n; /* inner */
    }
    return large.c + rows[1][1] + colour + flag + wide + __real__ z + letters[0]; /* outer */
}

int main(void) {
    node head = {"head", &tail};
    int grid[2][2] = {{1, 2}, {3, 4}};
    callback = sum;
    for (int i = 0; i < 5; i++) { /* loop */
        if (i == 1)
            break;
        per_thread += ((struct only_in_a_cast *)grid)->first;
    }
    int total = callback(2, 3, 4); /* call */
    inspect((struct large){7, 8, 9}, 2, grid, GREEN);
    return total != 7 || !head.next;
}
