// flags: -Wall -std=gnu89
typedef int old_int __attribute__((deprecated));
struct point { int x, y __attribute__((deprecated)); };
enum { OLD __attribute__((deprecated)) };
int printf(const char *, ...);
char *translate(const char *) __attribute__((format_arg(1)));

int *uses(struct point *p)
{
    old_int sum = p->x; // warning: 'old_int' is deprecated
    int written; // warning: 'written' is set but never used
    sum += p->y; // warning: 'y' is deprecated
    written = OLD; // warning: 'OLD' is deprecated
    undeclared(); // warning: implicit declaration
    printf(sum ? "%d" : "none", sum);
    printf(sum ? "%d" : "%s", sum); // warning: format '%s' expects
    printf(translate("%s"), sum); // warning: format '%s' expects
    return &sum; // warning: the address of the local variable 'sum' is returned
}
