#include "check.h"

extern int missing(void) __attribute__((weak));
static int also_missing(void) __attribute__((weakref("no_such_function")));
#pragma weak weak_by_pragma
extern int weak_by_pragma;

static int implementation(void) { return 5; }
int public_name(void) __attribute__((alias("implementation")));
int stored;
extern int stored_alias __attribute__((alias("stored")));
extern unsigned long length(const char *) __asm__("strlen");

__attribute__((section("entries"), used)) static int first_entry = 1, second_entry = 2;
extern int __start_entries[], __stop_entries[];
static char aligned[3] __attribute__((aligned(256)));

static int order;
__attribute__((constructor(200))) static void later(void) { order = order * 10 + 2; }
__attribute__((constructor(150))) static void earlier(void) { order = order * 10 + 1; }

/* Nothing uses these, so what they refer to need not exist. */
extern int undefined_elsewhere(void);
static inline int never_called(void) { return undefined_elsewhere(); }

/* A later declaration turns an inline definition into the external one. */
inline int made_external(void) { return 8; }
extern int made_external(void);

int main(void) {
    CHECK(!missing && !also_missing && !&weak_by_pragma);
    CHECK_EQ(public_name(), 5);
    *(volatile int *)&stored_alias = 3;
    CHECK_EQ(*(volatile int *)&stored, 3);
    CHECK_EQ(length("four"), 4);
    CHECK_EQ(__stop_entries - __start_entries, 2);
    CHECK_EQ(__start_entries[0] + __start_entries[1], 3);
    CHECK_EQ((unsigned long)aligned % 256, 0);
    CHECK_EQ(order, 12);
    int (*volatile pointer)(void) = made_external;
    CHECK_EQ(pointer(), 8);
    return 0;
}
