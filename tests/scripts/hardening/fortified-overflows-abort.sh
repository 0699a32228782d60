cat >main.c <<'END'
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv) {
    struct { char name[8], rest[64]; } record;
    char bytes[8], *heap = malloc(8);
    const char *text = argv[2];
    switch (*argv[1]) {
    case 'm': memcpy(bytes, text, strlen(text) + 1); return puts(bytes) < 0;
    case 's': strcpy(record.name, text); return puts(record.name) < 0;
    case 'f': sprintf(bytes, "%s%.0f", text, 1.0 * argc); return printf("%.3s\n", bytes) < 0;
    case 'h': strcpy(heap, text); return puts(heap) < 0;
    default: return read(open("/dev/zero", O_RDONLY), bytes, strlen(text)) < 0 || puts(text) < 0;
    }
}
END
for level in 2 3; do
    $CC -O1 -D_FORTIFY_SOURCE=$level main.c -o main
    for way in memcpy strcpy format heap read; do
        prints abc ./main $way abc
        status=0
        ./main $way far-too-long 2>messages || status=$?
        same $status 134
        shows 'buffer overflow detected' cat messages
    done
done

# Level 3 also knows the sizes that are variables, unless those change after the allocation.
cat >variable.c <<'END'
#include <stdlib.h>
#include <string.h>
int main(int argc, char **argv) {
    int count = atoi(argv[1]), shrinking = 32;
    char *exact = calloc(count + 1, 2), *roomy = malloc(shrinking);
    shrinking = 1;
    return !strcpy(roomy, argv[2]) || !strcpy(exact, argv[2]);
}
END
$CC -O1 -D_FORTIFY_SOURCE=3 variable.c -o variable
./variable 3 1234567
shows 'buffer overflow detected' bash -c '! ./variable 3 12345678'
