# targets: x86_64 aarch64 powerpc
cat >main.c <<'END'
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int fill(int size) {
    ELEMENT buffer[32 / sizeof(ELEMENT)];
    memset(buffer, 1, size);
    return buffer[0] != 0;
}

int main(int argc, char **argv) { printf("%d\n", fill(atoi(argv[1]))); }
END
aborts() {
    $CC "$@" main.c -o main
    prints 1 $RUN ./main 32
    status=0
    $RUN ./main 64 2>messages || status=$?
    same $status 134
    shows 'stack smashing detected' cat messages
}
for level in -O0 -O1; do
    aborts $level -DELEMENT=char -fstack-protector
    aborts $level -DELEMENT=int -fstack-protector-strong
done
$CC -DELEMENT=int -fstack-protector -c main.c
lacks __stack_chk_fail nm main.o
echo 'void empty(void) {}' >empty.c
$CC -fstack-protector-all -c empty.c
shows __stack_chk_fail nm empty.o
