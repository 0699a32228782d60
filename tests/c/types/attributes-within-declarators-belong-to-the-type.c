#include "check.h"

struct outer { char tag; int *__attribute__((aligned(32))) *pointer; };
struct lowered { char tag; int *__attribute__((aligned(2))) pointer; };
struct pointee { char tag; int (__attribute__((aligned(32))) *pointer); };

/* It is the function behind the result that never returns. */
static void (__attribute__((noreturn)) *exit_function(void))(int) { return exit; }

static char model __attribute__((aligned(128)));
static char imitation __attribute__((copy(model)));

int main(void)
{
    CHECK_EQ(sizeof(struct outer), 2 * sizeof(void *));
    CHECK_EQ(sizeof(struct lowered), 2 + sizeof(void *));
    CHECK_EQ(sizeof(struct pointee), 2 * sizeof(void *));
    CHECK(exit_function() == exit);
    CHECK_EQ(__alignof__(imitation), 128);
}
