struct odd { char bytes[3]; };

void mistakes(int value, struct odd odd)
{
    asm("" : "r"(value));  // error: the output constraint "r" needs '=' or '+'
    asm("" : : "=r"(value));  // error: the input constraint "=r" has '=' or '+'
    asm("" : "=~"(value));  // error: has the letter '~'
    asm("" : "=r"(value) : "1"(value));  // error: refers to no output
    asm("" : "=r,m"(value) : "r"(value));  // error: differ in their number of alternatives
    asm("" : : "r"(odd));  // error: operand 0 of this 'asm' does not suit its constraint
    asm("" : : "i"(value));  // error: operand 0 of this 'asm' is no constant
    asm("" : : "I"(32));  // error: operand 0 of this 'asm' is no constant that suits
    asm("" : : "a"(value), "a"(1));  // error: no register is left for operand 1
    asm("" : "=a"(value) : : "eax");  // error: no register is left for operand 0
    asm("" : : : "r32");  // error: 'r32' is no register
    asm("%1" : "=r"(value));  // error: '%1' in the template names no operand
    asm("%[other]" : [name] "=r"(value));  // error: '%[other]' in the template names no operand
    asm("inc %eax" : : : "eax");  // error: write '%%' for a '%'
    asm("%h0" : "=S"(value));  // error: '%h0' does not suit that operand
    asm("" : : : "rbp");  // error: a register that the function's frame needs
    register int other asm("nowhere");  // error: 'nowhere' is no register
}

static inline void never_used(void)
{
    asm("%9" : : "~"(1));
}
