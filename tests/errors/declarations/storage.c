auto int automatic;                   // error: cannot have this storage class at file scope
static extern int both;               // error: only one storage class
typedef int alias = 1;                // error: is a typedef, which cannot have an initializer
int function(static int);             // error: no storage class but 'register'
static int local __attribute__((weak));  // error: must have external linkage

void block(int n) {
    extern int outer = 1;             // error: cannot have an initializer
    static int sized[n];              // error: its size must be constant
    _Thread_local int per_thread;     // error: must be 'static' or 'extern'
    static void inner(void);          // error: is declared 'static' in a block
    void nothing;                     // error: has the incomplete type 'void'
    int unsized[];                    // error: has the incomplete type 'int[]'
    register int fast;
    &fast;                            // error: cannot take the address of a register variable
}
