// levels: -O1 -O2 -Os
// Each statement adds a word to a table, as the kernel's static keys do.
#include "check.h"

#define RECORD(constraint, value)                                                                  \
    __asm__ volatile(".pushsection records, \"aw\"; .balign %c1; .dc.a %c0; .popsection"           \
                     : : constraint(value), "n"(sizeof(long)))

struct holder { long before; char key[4]; };
struct holder global;
static struct holder locals[3];
extern unsigned long __start_records[], __stop_records[];

static inline __attribute__((always_inline)) void record_key(char *key, int index) { RECORD("i", &key[index]); }
static inline void record_holder(struct holder *holder) { record_key(holder->key, 1); }

/* It is inlined although it and a caller refer to each other. */
static void callback(void);
void (*volatile hook)(void);
static inline void record_number(int number) {
    RECORD("n", number * 2);
    hook = callback;
}
static void callback(void) { record_number(50); }

static int is_recorded(unsigned long word) {
    for (unsigned long *it = __start_records; it != __stop_records; it++)
        if (*it == word) return 1;
    return 0;
}

int main(void) {
    record_key(global.key, 2);
    record_holder(&locals[2]);
    for (int i = 0; i < 3; i++) record_number(i + 7);
    CHECK(is_recorded((unsigned long)&global.key[2]));
    CHECK(is_recorded((unsigned long)&locals[2].key[1]));
    CHECK(is_recorded(14) && is_recorded(16) && is_recorded(18) && is_recorded(100));
    CHECK(!is_recorded(20));
    static const int numbers[] = {30, 31};
    record_number(numbers[1]);
    CHECK(is_recorded(62));
}
