register long scratch asm("rax");  // error: needs a register that calls preserve
register double real asm("r12");  // error: must be a pointer, an 'int' or a 'long'
register long started asm("r12") = 1;  // error: cannot have an initializer
