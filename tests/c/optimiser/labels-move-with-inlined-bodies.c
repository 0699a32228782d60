// levels: -O1 -O2
#include "check.h"
#include "proof.h"

// How the Linux kernel names the place where it takes a lock.
#define HERE ({ __label__ here; here: (unsigned long)&&here; })

static unsigned long places[3];
static int count;

__attribute__((noipa)) void note(unsigned long place) { places[count++] = place; }

static inline __attribute__((always_inline)) void lock(int kind) {
    PROVE(kind < 4);
    note(HERE);
}

static inline int choose(int index) {
    void *target = index ? &&one : &&zero;
    goto *target;
zero: return 10;
one: return 11;
}

int main(void) {
    lock(1);
    lock(2);
    note(HERE);
    CHECK(places[0] != places[1] && places[1] != places[2] && places[0] != places[2]);
    CHECK_EQ(choose(count) + choose(count - 3), 21);
}
