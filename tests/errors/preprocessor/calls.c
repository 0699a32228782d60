#define pair(a, b) a b
#define rest(a, b, ...) a b
#define join(a, b) a ## b
pair(1) // error: macro 'pair' takes 2 arguments, but is given 1
pair(1, 2, 3) // error: macro 'pair' takes 2 arguments, but is given 3
rest(1) // error: macro 'rest' takes at least 2 arguments, but is given 1
int sum = 1 join(+, -) 2; // error: pasting '+' and '-' does not give a valid preprocessing token
pair(1, (2) // error: unterminated argument list invoking macro 'pair'
