#include "../check.h"

#define ENTRY(value) static const int entry __attribute__((used, section("registry"))) = value

static inline void never_called(void) { ENTRY(1); }
static inline void only_by_the_uncalled(void) { ENTRY(2); }
static inline void uncalled(void) { only_by_the_uncalled(); }
static inline void called(void) { ENTRY(4); }
static inline __attribute__((always_inline)) void expanded(void) { ENTRY(8); }
extern const int __start_registry[], __stop_registry[];

int main(void) {
    called();
    expanded();
    expanded();
    int sum = 0;
    for (const int *entry = __start_registry; entry != __stop_registry; entry++) sum += *entry;
    CHECK_EQ(sum, 12);
    return 0;
}
