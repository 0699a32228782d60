int counter;
typedef unsigned long extent;

int once(void) {
    int total = countr + 1;     // error: use of undeclared identifier 'countr'; did you mean 'counter'?
    total += countr * -countr;
    extnt size = 3;             // error: unknown type name 'extnt'; did you mean 'extent'?
    extnt *other = &size;
    size.member[2](*other);
    uint32_t word;              // error: unknown type name 'uint32_t'; it is declared in <stdint.h>
    if (word)
        return sizeof(word) + total;
    return 0;
}
