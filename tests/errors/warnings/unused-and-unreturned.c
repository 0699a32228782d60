// flags: -Wall -Wextra
#include <assert.h>
#include <stdlib.h>

static int idle;                      // warning: unused variable 'idle'
static void forgotten(void) {}        // warning: unused function 'forgotten'
static inline void may_be_idle(void) {}
static void promised(void);           // warning: 'promised' is static and used, but never defined
int checked(void) __attribute__((warn_unused_result));
int outdated(void) __attribute__((deprecated));

void unused(int parameter, int excused __attribute__((unused))) {  // warning: unused parameter 'parameter'
    int variable;                     // warning: unused variable 'variable'
    int n = outdated();               // warning: 'outdated' is deprecated
label:                                // warning: unused label 'label'
    n == 1;                           // warning: the value of this expression is not used
    checked();                        // warning: the result of 'checked' must be used
    if (n = 2)                        // warning: assignment used as a condition
        promised();
    while ((n = 0)) {}
}

int falls_off(int n) {
    if (n > 0) return 1;
    else if (n < 0) return -1;
}                                     // warning: control reaches the end of 'falls_off'

int leaves_the_loop(int n) {
    for (;;) if (n--) break;
}                                     // warning: control reaches the end

int loops(void) { while (1) {} }
int aborts(int n) { if (n) return 1; abort(); }
int asserts(void) { assert(0); }
int covers(int n) { switch (n) { case 0: return 1; default: do return 2; while (0); } }
int main(void) {}
