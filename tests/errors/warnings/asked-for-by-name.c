// flags: -Wvla -Walloca -Wlong-long -Wpointer-arith -Wdate-time -Wwrite-strings -Wdeclaration-after-statement -Wstrict-prototypes -Wmissing-prototypes -Wold-style-definition -Wformat -Wformat-security
#include <stdio.h>

int unknown();  // warning: is no prototype
int (*pointer)();  // warning: is no prototype
int known(int);
int known(n) int n; { return n; }  // warning: old-style definition
int sudden(void) { return 0; }  // warning: no earlier prototype for 'sudden'
long long wide;  // warning: use of 'long long'
const char *built = __DATE__;  // warning: __DATE__' makes the build irreproducible
char *writable = "text";  // warning: discards qualifiers
char copied[] = "text";

static void body(int count, void *bytes, char *text)
{
    static const int four = 4;
    static const char fixed[] = "fixed", hungry[] = "%s";
    char line[count];  // warning: use of an array of variable length
    char folded[four];  // warning: use of an array of variable length
    bytes++;  // warning: arithmetic on a pointer
    char *room = __builtin_alloca(8);  // warning: a declaration after a statement  // warning: use of 'alloca'
    printf(fixed);
    printf(hungry);  // warning: format '%s' has no matching argument
    printf(copied);  // warning: the format is not a string literal
    printf(text + 1);  // warning: the format is not a string literal
}
