/* Asks the optimiser for proofs in the way that the Linux kernel does. A call that remains is an error. */
#define ASSERT_AT(condition, line)                                                                 \
    do {                                                                                           \
        __attribute__((noreturn, error("not proven"))) extern void unproven_##line(void);          \
        if (!(condition)) unproven_##line();                                                       \
    } while (0)
#define EXPANDED(condition, line) ASSERT_AT(condition, line)
#define PROVE(condition) EXPANDED(condition, __LINE__)
