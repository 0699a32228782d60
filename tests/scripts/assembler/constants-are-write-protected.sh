# Whatever their size and contents, and large ones of zeros take no memory in the compiler.
cat >main.c <<'END'
#include <signal.h>
#include <stdio.h>
#include <unistd.h>
const char zeros[17 << 20];
__attribute__((section("own"))) const char placed[1 << 20], after = 5;
int (*const table[])(const char *) = {puts};
static const void *const targets[] = {zeros + sizeof zeros - 1, placed, table};
static void stopped(int number) { _exit(write(1, "protected", 9) != 9); }
int main(int count, char **words) {
    volatile char *target = (char *)targets[words[1][0] - '0'];
    if (zeros[count] || placed[count] || *(volatile char *)&after != 5) return 2;
    signal(SIGSEGV, stopped);
    *target = *target;
    return 1;
}
END
for options in '' '-fno-pie -no-pie'; do
    $CC $options main.c -o program
    for target in 0 1 2; do prints protected ./program $target; done
done
prints protected $CC -run main.c 0

echo 'const char first[1 << 29], small = 1, second[1 << 29];' >huge.c
kilobytes=$(command time -f %M $CC -c huge.c -o /dev/null 2>&1)
test "$kilobytes" -lt 200000
