_Decimal64 decimal;                                 // error: the type '_Decimal64' is not supported
_BitInt(1000) huge;                                 // error: the width of this '_BitInt' must be from 2 to
void windows(void) __attribute__((ms_abi));         // error: the attribute 'ms_abi' is not supported
void invented(void) __attribute__((sparkly));       // warning: the unknown attribute 'sparkly' is ignored
typedef int odd __attribute__((mode(OI)));          // error: the mode 'OI' is not supported

void outer(int n) {
    struct { int items[n]; } record;                // error: a member of variable size is not supported
    int inner(void) { return n; }                   // error: nested functions are not supported
    __builtin_apply_args();                         // error: the built-in function '__builtin_apply_args' is not supported
}
