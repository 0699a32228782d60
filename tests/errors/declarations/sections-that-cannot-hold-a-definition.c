#define IN(name) __attribute__((section(name)))
IN("mixed") int variable = 1;
IN("mixed") const int constant = 1; // error: 'constant' causes a section type conflict with 'variable'
IN("mixed") _Thread_local int own; // error: section type conflict
IN("code") void function(void) {}
IN("code") int counter; // error: section type conflict with 'function'
IN(".bss.state") int one = 1; // error: can hold only zeros
IN(".noinit") int *address = &variable; // error: can hold only zeros
IN(".tdata.state") int shared; // error: must both be thread-local

IN("table") const int number = 1;
IN("table") int *const pointer = &variable;
