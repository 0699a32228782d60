# targets: x86_64 aarch64 powerpc
cat >main.c <<'END'
#include <stdint.h>
int one(void) { return 1; }
static int two(void) { return 2; }
__attribute__((optimize("align-functions=256"))) int own(void) { return 3; }
int (*volatile table[])(void) = {one, two, own};
int main(void) { return (uintptr_t)table[0] % 64 || (uintptr_t)table[1] % 64 || (uintptr_t)table[2] % 256; }
END
for options in '-O0 -falign-functions=64' '-O1 -falign-functions=48:7 -ffunction-sections'; do
    $CC $options main.c -o program
    $RUN ./program
done
fails 'takes a number up to 65536' $CC -falign-functions=wide -c main.c
