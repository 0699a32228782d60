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
