void mistakes(const int fixed)
{
    asm("" : "=r"(fixed + 1));  // error: must be an lvalue
    asm("" : "=r"(fixed));  // error: must be modifiable
}
