/* A small library that each build system's test builds, with a program that checks it. */
#ifndef TALLY_H
#define TALLY_H

#define TALLY_API __attribute__((visibility("default")))

TALLY_API void tally_add(double value);
/* The square root of what the calling thread has added. */
TALLY_API double tally_root(void);
/* The size of a long, as the build system found it. */
TALLY_API int tally_long_size(void);

#endif
