/* Included first when gcc builds a program, to make getting its answer cheap. */
#include <sys/time.h>

/* Without optimisation gcc would compile every helper, used or not. */
#define static static inline
#include "csmith.h"
#undef static

/* Some programs run almost for ever; SIGVTALRM ends those. */
__attribute__((constructor)) static void limit_processor_time(void)
{
    struct itimerval timer = {.it_value.tv_usec = LIMIT_MICROSECONDS};
    setitimer(ITIMER_VIRTUAL, &timer, 0);
}
