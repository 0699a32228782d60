// flags: -Wall
typedef unsigned long word;
void takes(char *text);

int *conversions(const char *constant, unsigned char *bytes, long *longs, word number) {
    takes(constant);              // warning: passing 'const char *' to a parameter of type 'char *' discards qualifiers
    takes(bytes);                 // warning: pointers to integers of different sign
    takes(longs);                 // warning: converts between incompatible pointer types
    takes(number);                // warning: passing 'word' (aka 'unsigned long') to a parameter of type 'char *' makes a pointer from an integer
    takes(0);
    number = longs;               // warning: makes an integer from a pointer without a cast
    number = longs == bytes;      // warning: comparison of distinct pointer types
    number = longs == 1;          // warning: comparison between a pointer and an integer
    number = (char)longs;         // warning: an integer of different size
    *bytes = 256;                 // warning: changes the value from 256 to 0
    *bytes = -1;
    number /= 0;                  // warning: division by zero
    number = 1 << 32;             // warning: shift count 32 is out of range for 'int'
    number = 0 ? 1 / 0 : 2147483647 + 1;  // warning: overflow in 'int'
    undeclared(number);           // warning: implicit declaration of function 'undeclared'
    return;                       // warning: 'return' has no value
}
