void mistakes(int value)
{
    asm("frobnicate");  // error: frobnicate
    asm("addq %0, %0" : "+r"(value));  // error: no form with these operands
    asm(".cfi_endproc");  // error: cannot end its function's frame
    asm(".data");  // error: must end in the section of its function
}

asm(".nonsense");  // error: unknown directive '.nonsense'
