#include <err.h>
#include <errno.h>
#include <execinfo.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

extern char **environ;
static int (*print)(const char *) = puts;
static char zeros[1 << 20];

__attribute__((constructor)) static void first(void) { print("first"); }
__attribute__((destructor)) static void last(void) { print("last"); }
static void leave(void) { print("leaving"); }

__attribute__((noinline)) static int depth(void)
{
    void *frames[4];
    return backtrace(frames, 4);
}

int main(int argc, char **argv, char **environment)
{
    printf("%d %d %d %d\n", errno, environment == environ, print == puts, zeros[argc]);
    int option = getopt(argc, argv, "n:");
    printf("%c %s %d %g\n", option, optarg, optind, cbrt(atof(optarg)));
    printf("%d %d\n", time(NULL) > 0, depth());
    fflush(stdout);
    atexit(leave);
    errx(3, "giving up");
}
